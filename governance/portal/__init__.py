"""The portal as an organisation sets it up, and the ways into it for people without a link."""
