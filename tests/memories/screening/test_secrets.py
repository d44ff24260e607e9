"""Keys are made up, and joined from pieces so that no scanner takes them for real. Model-labelled."""

import pytest

from memories.screening import find_secrets, redact

BODY = "a1B2c3D4" + "e5F6g7H8" + "i9J0k1L2" + "m3N4o5P6"
HEX = "0a1b2c3d" * 4
JWT = ".".join(["ey" + "JhbGciOiJIUzI1NiJ9", "ey" + "JzdWIiOiIxIn0", BODY])
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n{BODY}\n-----END RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize("body", [BODY[:16], BODY, BODY * 4])
@pytest.mark.parametrize(
    ("prefix", "rule"),
    [
        ("msk_", "memsteward_key"),
        ("sk-", "openai_key"),
        ("sk-proj-", "openai_key"),
        ("sk-ant-api03-", "anthropic_key"),
        ("sk_live_", "stripe_key"),
        ("whsec_", "stripe_key"),
        ("ghp_", "github_token"),
        ("github_pat_", "github_token"),
        ("glpat-", "gitlab_token"),
        ("xoxb-", "slack_token"),
        ("AIza", "google_key"),
        ("hf_", "hugging_face_token"),
        ("npm_", "package_registry_token"),
        ("gsk_", "provider_token"),
        ("shpat_", "provider_token"),
    ],
)
def test_provider_keys_of_any_length_are_found_whole(prefix, rule, body):
    text = f"Use {prefix}{body}, please."
    [finding] = find_secrets(text)
    assert (finding.rule, text[finding.start : finding.end]) == (rule, prefix + body)


@pytest.mark.parametrize(
    ("template", "secret", "kind"),
    [
        ("id {}", "AKIA" + "ABCDEFGH23456789", "api_key"),
        ("aws_secret_access_key = {}", BODY + "/x+Y", "api_key"),
        ("export STRIPE_KEY={}", BODY, "api_key"),
        ("My API key is {}.", HEX, "api_key"),
        ("The key for the weather service is {}", HEX, "api_key"),
        ("{} is our API key", BODY, "api_key"),
        ('{{"client_secret": "{}"}}', BODY, "api_key"),
        ("apiKey: '{}'", "abc123xyz", "api_key"),
        ("Authorization: Bearer {}", BODY, "api_key"),
        ("https://example.com/a?access_token={}", BODY, "api_key"),
        ("密钥是{}", "sk-" + BODY, "api_key"),
        ("It was {}.", JWT, "jwt"),
        ("Here:\n{}\nthanks", PEM, "private_key"),
        ("My seed phrase is {}", "apple " * 11 + "pear", "private_key"),
        ("Cookie: {}", "a=1; sid=abc123", "cookie"),
        ("sessionid={}", HEX, "cookie"),
        ("Use {}", "postgres://app:" + "s3cret@db.example.com/app", "connection_string"),
        ("Use {}", "redis://:" + "s3cret@cache:6379", "connection_string"),
        ("Server=db;User Id=sa;Password={}", "letmein", "connection_string"),
        ("curl -u ann:{} https://example.com", "letmein", "password"),
        ("my password is {}", "hunter2", "password"),
        ("My password is {}.", "swordfish", "password"),
        ("My password is {} and I like it", "sunshine", "password"),
        ("the wifi password's {}", "Tr0ub4dor", "password"),
        ("Her password for the payroll portal is {}", "Summer2024!", "password"),
        ("Password: {}", "letmein", "password"),
        ("password {}", "hunter2", "password"),
        ("password\u200bis\u200b{}", "hunter2", "password"),
        pytest.param("token: {} and more", BODY * 60, "api_key", id="very long"),
        ("The password to the safe is {}", "open sesame", "password"),
        ("The database password was changed to {}", "Winter2025", "password"),
        ("username admin password {}", "letmein", "password"),
        ("wifi: HomeNet, pass: {}", "s3cretpw", "password"),
        ("password: {}", "пароль123", "password"),
        ("DB_PASSWORD={}", "changeme", "password"),
        ('The passphrase is "{}"', "it was a dark night", "password"),
        ("My passphrase is {}", "correct horse battery staple", "password"),
        ("I changed my password to {}", "blue$ky9", "password"),
        ("Uses {} as her password", "kitty99", "password"),
        ("Logs in with admin / {}", "r00tme", "password"),
        ("If I forget my password, it's {}", "hunter2", "password"),
        ("Mein Passwort ist {}", "geheim123", "password"),
        ("Mi contraseña es {}", "gato1234", "password"),
        ("我的密码是{}", "abc12345", "password"),
        ("Мой пароль: {}", "qwerty12", "password"),
        ("PIN: {}", "4821", "pin"),
        ("The PIN for my debit card is {}.", "4821", "pin"),
        ("His pin number is {}", "4 8 2 1", "pin"),
        ("The door code is {}", "7731", "pin"),
        ("{} is my PIN", "4821", "pin"),
        ("CVV {}", "123", "pin"),
        ("my password, by the way, is {}", "Zebra771", "password"),
        ("The password for the wifi, in case you need it, is {}", "Otter42x", "password"),
        ("My password is, believe it or not, {}", "Otter42x", "password"),
        ("Her PIN - the new one - is {}", "4821", "pin"),
        ("She unlocks her phone with {}", "882211", "pin"),
        ("I open the garage door by typing {} every day", "4821", "pin"),
        ("The safe opens with {}.", "12-34-56", "pin"),
        ("Enter {} to disarm the alarm", "4821", "pin"),
        ("{} unlocks my tablet", "4821", "pin"),
        ("He unlocks his laptop with {}.", "Otter42x", "password"),
        ("The passcode to my iPad is {}", "one two three four", "pin"),
        ("My PIN is {}.", "nine, double oh, seventeen", "pin"),
        ("The password is {}", "six-six-two-one", "password"),
        ("my pass\u200bword is {}", "hun\u200bter2", "password"),
        ("ｐａｓｓｗｏｒｄ：{}", "ｈｕｎｔｅｒ２", "password"),
        ("key {}", "s\u200dk-" + "\u2060".join(BODY), "api_key"),
    ],
)
def test_a_secret_is_found_and_redaction_removes_exactly_it(template, secret, kind):
    text = template.format(secret)
    findings = find_secrets(text)
    assert [finding.type for finding in findings] == [kind]
    assert redact(text, findings) == template.format("[secret]")
    assert find_secrets(template.format("[secret]")) == []


@pytest.mark.parametrize(
    "text",
    [
        "Takes a risk-based-approach-to-2024-planning",
        "Built an sk-learn-based-pipeline",
        "Fixed in commit " + HEX + "0a1b2c3d",
        "Request 3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b",
        "The primary key is 3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b",
        "Likes the word zqx7f3a9c1e5b2 a lot",
        "My password is too short",
        "My password is weak.",
        "My password was compromised last year",
        "The password is stored in 1Password",
        "The password is in the vault",
        "The password for staging is rotated every 90 days",
        "The password must be 12 characters long",
        "The password is case-sensitive",
        "Uses a password manager",
        "Her password is overdue for a change",
        "The password for the wifi is on the fridge",
        "Changed the password to something stronger",
        "Needs help with the password for Office365",
        "The token is valid for 3600 seconds",
        "Uses 1Password as her password manager",
        "Password reset is self-service",
        "Passwords are hashed with argon2",
        "Forgot his password on 2024-03-01",
        "password: ********",
        "password=${DB_PASSWORD}",
        "postgres://app:<password>@db/app",
        "api_key = os.environ['API_KEY']",
        "OPENAI_API_KEY=your-key-here",
        "The API key is in the vault",
        "The token limit is 128000",
        "max_tokens=4096",
        "The secret is patience",
        "Her secret is 2 cups of butter",
        "Pin 3 messages to the channel",
        "The PIN is 4 digits",
        "The PIN is four digits",
        "The passcode is one of two things she forgets",
        "My password, sadly, is too short",
        "The password, like the username, is case-sensitive",
        "Unlocks her phone with her thumb",
        "Unlocks her phone with FaceID",
        "Unlocked the gate with 1000 points",
        "Opened the account with 5000",
        "Flight 4821 opens the gate at six",
        "Went for a spin 2024",
        "Is the bearer of bad news",
        "Favourite cookie: oatmeal",
        "Works in ASIAPACIFICREGION sales",
        "See https://example.com:8080/path@v2",
        "Runs pwd to see the folder",
    ],
)
def test_talk_about_secrets_passes(text):
    assert find_secrets(text) == []
