"""The user's own model: from a file of encodings, from functions, or from Hugging Face."""
