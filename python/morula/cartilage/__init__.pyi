# The public API. `lazy_loader` reads this file to import each name on first use.
