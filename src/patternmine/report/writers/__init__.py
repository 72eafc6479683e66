"""One module a format. All escaping lives here."""
