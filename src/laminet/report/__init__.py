"""Every sentence, plot and page. All of it is made from records."""
