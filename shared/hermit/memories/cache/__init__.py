"""The projects that an instance keeps decrypted and indexed."""
