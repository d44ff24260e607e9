"""Work that takes several steps or spans the apps below."""
