"""Finding the addresses of a site's articles: feeds, sitemaps, the WordPress API and links."""
