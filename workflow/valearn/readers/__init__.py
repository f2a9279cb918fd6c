"""The only code that knows file formats: raw files in, tidy trials and subjects out."""
