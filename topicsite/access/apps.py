from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    default = False  # It configures Django's admin, not this app.
    default_site = "topicsite.access.admin_site.AdminSite"
