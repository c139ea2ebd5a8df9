"""Template tags and filters; pages get them with `{% load components formatting %}`."""
