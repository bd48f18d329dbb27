"""The `lucide` tag. The library's own copies and prints an XML tree for every use."""

from functools import lru_cache

from django import template
from lucide.templatetags.lucide import lucide

register = template.Library()
register.simple_tag(lru_cache(maxsize=1000)(lucide))
