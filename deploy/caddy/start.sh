# A Caddyfile cannot take an address apart.
url=${AXIT_PUBLIC_URL:-none://}
host=${url#*://}
export SCHEME="${url%%://*}" HOST="${host%%[:/]*}"
exec caddy run --config /etc/axit/Caddyfile --adapter caddyfile
