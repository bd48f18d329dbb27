# Does with the POSTGRES_ variables what the official image documents. Other commands just run.
set -e
[ "$1" = postgres ] || exec "$@"
as_postgres="setpriv --reuid postgres --regid postgres --init-groups"
if [ ! -s "$PGDATA/PG_VERSION" ]; then
  install -o postgres -m 400 "$POSTGRES_PASSWORD_FILE" /tmp/password
  $as_postgres initdb --username "$POSTGRES_USER" --pwfile /tmp/password --locale C.UTF-8 --no-sync
  echo "CREATE DATABASE $POSTGRES_USER" | $as_postgres postgres --single postgres
  echo "host all all all scram-sha-256" >> "$PGDATA/pg_hba.conf"
fi
exec $as_postgres "$@" -c listen_addresses='*'
