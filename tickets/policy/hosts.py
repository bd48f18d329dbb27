from django.core.exceptions import ValidationError
from django.core.validators import validate_domain_name
from django.utils.translation import gettext as _


def validate_hosts(hosts: list[str], field: str) -> None:
    for host in hosts:
        try:
            validate_domain_name(host)
        except ValidationError:
            advice = _("%(host)s is not a site's name. Leave out https:// and any path.")
            raise ValidationError({field: advice % {"host": host}}) from None
