"""All that the API and the workers share. The database is the truth; a message is a hint."""
