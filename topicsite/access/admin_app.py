from django.contrib.admin.apps import AdminConfig


class AdminApp(AdminConfig):
    default_site = "topicsite.access.admin_site.AdminSite"
