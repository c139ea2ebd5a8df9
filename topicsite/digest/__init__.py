"""The digest over time: each user’s last visit, the daily editions, and their delivery."""
