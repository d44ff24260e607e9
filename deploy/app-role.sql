-- The role that serves. It owns nothing, so row security binds it; `memsteward migrate` grants the rest.
\getenv password APP_PASSWORD
CREATE ROLE memsteward_app LOGIN PASSWORD :'password';
