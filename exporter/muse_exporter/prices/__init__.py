"""What a request to a model costs."""

from muse_exporter.prices.price_list import PriceList

__all__ = ["PriceList"]
