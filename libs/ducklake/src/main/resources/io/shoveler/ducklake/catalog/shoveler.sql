-- The objects that Shoveler adds to a DuckLake catalog. search_path must be the metadata schema.
-- Shoveler's transactions set shoveler.writer; every other commit is a foreign commit.

-- One row per managed table, with its latest commit and its maintenance backlog.
CREATE TABLE shoveler_table (
  table_id bigint PRIMARY KEY,
  name_key bigint NOT NULL UNIQUE,
  snapshot_id bigint NOT NULL DEFAULT 0,
  stamp bigint NOT NULL DEFAULT 0,
  reshaped_snapshot bigint NOT NULL DEFAULT 0,
  inlined_rows bigint NOT NULL DEFAULT 0,
  inlined_bytes bigint NOT NULL DEFAULT 0,
  inlined_deletes bigint NOT NULL DEFAULT 0,
  rows_since timestamptz,
  deletes_since timestamptz,
  new_files bigint NOT NULL DEFAULT 0,
  file_rows bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

-- The latest foreign commit to each table. Unlike a ducklake_snapshot_changes row, it survives
-- snapshot expiration.
CREATE TABLE shoveler_foreign_commit (table_id bigint PRIMARY KEY, snapshot_id bigint NOT NULL);

-- Unregistered inlined data tables, with the range of snapshots that reference them.
CREATE TABLE shoveler_retired_table (
  table_name text PRIMARY KEY,
  begin_snapshot bigint NOT NULL,
  end_snapshot bigint NOT NULL
);

-- Sequences are not rolled back, so they reveal a foreign commit attempt that has not succeeded.
CREATE SEQUENCE shoveler_attempts;
CREATE SEQUENCE shoveler_attempts_served;
SELECT setval('shoveler_attempts', 1);

CREATE INDEX shoveler_metadata_key ON ducklake_metadata (key);
CREATE INDEX shoveler_table_id ON ducklake_table (table_id);
CREATE INDEX shoveler_column_table ON ducklake_column (table_id);
CREATE INDEX shoveler_table_stats_table ON ducklake_table_stats (table_id);
CREATE INDEX shoveler_column_stats_table ON ducklake_table_column_stats (table_id, column_id);
CREATE INDEX shoveler_data_file_table ON ducklake_data_file (table_id);
CREATE INDEX shoveler_delete_file_data ON ducklake_delete_file (data_file_id);
CREATE INDEX shoveler_file_stats_file ON ducklake_file_column_stats (data_file_id, column_id);
CREATE INDEX shoveler_partition_value_file ON ducklake_file_partition_value (data_file_id);

-- Allocates the next snapshot id, which blocks every other committer until this transaction ends.
-- Later statements read the snapshot id and the first file id from transaction-local settings.
CREATE FUNCTION shoveler_claim(
  format_version text, changes text, message text,
  schema_changes int, catalog_ids int, file_ids int,
  table_ids bigint[], foreign_snapshots bigint[],
  OUT snapshot bigint, OUT stamp bigint, OUT version bigint,
  OUT first_catalog_id bigint, OUT first_file_id bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
  deadline timestamptz := clock_timestamp() + interval '1 second';
  attempts bigint;
  served bigint;
  head ducklake_snapshot;
  claimed_at timestamptz;
BEGIN
  PERFORM set_config('shoveler.writer', 'on', true);
  LOOP
    SELECT a.last_value, s.last_value INTO attempts, served
    FROM shoveler_attempts a, shoveler_attempts_served s;
    EXIT WHEN attempts <= served;
    IF clock_timestamp() > deadline THEN
      PERFORM setval('shoveler_attempts_served', attempts);
      EXIT;
    END IF;
    PERFORM pg_sleep(0.005);
  END LOOP;

  LOOP
    SELECT * INTO head FROM ducklake_snapshot ORDER BY snapshot_id DESC LIMIT 1;
    snapshot := head.snapshot_id + 1;
    version := head.schema_version + schema_changes;
    claimed_at := greatest(clock_timestamp(), head.snapshot_time + interval '1 microsecond');
    -- Readers cache a table's statistics under next_file_id, so every commit increments it.
    INSERT INTO ducklake_snapshot
      (snapshot_id, snapshot_time, schema_version, next_catalog_id, next_file_id)
    VALUES (snapshot, claimed_at, version, head.next_catalog_id + catalog_ids,
      head.next_file_id + greatest(file_ids, 1))
    ON CONFLICT DO NOTHING;
    EXIT WHEN FOUND;
  END LOOP;

  IF EXISTS (SELECT FROM ducklake_snapshot WHERE snapshot_id > snapshot)
    OR EXISTS (
      SELECT FROM unnest(table_ids, foreign_snapshots) seen (table_id, snapshot_id)
      JOIN shoveler_foreign_commit f USING (table_id) WHERE f.snapshot_id <> seen.snapshot_id)
  THEN
    RAISE serialization_failure USING MESSAGE = 'Another writer changed the table concurrently';
  END IF;
  IF NOT EXISTS (SELECT FROM ducklake_metadata WHERE key = 'version' AND value = format_version)
  THEN
    RAISE feature_not_supported USING MESSAGE = format(
      'The lake was migrated from DuckLake format %s, the only format that Shoveler writes. '
      'Restore its catalog, or let the sink create a new lake', format_version);
  END IF;

  INSERT INTO ducklake_snapshot_changes (snapshot_id, changes_made, author, commit_message)
  VALUES (snapshot, changes, 'shoveler', nullif(message, ''));
  stamp := extract(epoch FROM claimed_at) * 1000000;
  first_catalog_id := head.next_catalog_id;
  first_file_id := head.next_file_id;
  PERFORM set_config('shoveler.snapshot', snapshot::text, true),
    set_config('shoveler.stamp', stamp::text, true),
    set_config('shoveler.first_file_id', first_file_id::text, true);
END $$;

CREATE FUNCTION shoveler_note_attempt() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
  PERFORM nextval('shoveler_attempts');
  RETURN NULL;
END $$;

CREATE TRIGGER shoveler_note_attempt BEFORE INSERT ON ducklake_snapshot
WHEN (current_setting('shoveler.writer', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION shoveler_note_attempt();

-- The ducklake_snapshot_changes row is a commit's last write. changes_made has no table id for a
-- rename, so a renamed table is identified by the end_snapshot of its ducklake_table row.
CREATE FUNCTION shoveler_note_commit() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
  INSERT INTO shoveler_foreign_commit
  SELECT id[1]::bigint, NEW.snapshot_id
  FROM regexp_matches(NEW.changes_made, ':(\d{1,18})(?=,|$)', 'g') id
  UNION
  SELECT table_id, NEW.snapshot_id FROM ducklake_table WHERE end_snapshot = NEW.snapshot_id
  ON CONFLICT (table_id) DO UPDATE SET snapshot_id = excluded.snapshot_id;
  PERFORM setval('shoveler_attempts_served', last_value) FROM shoveler_attempts;
  RETURN NULL;
END $$;

CREATE TRIGGER shoveler_note_commit AFTER INSERT ON ducklake_snapshot_changes FOR EACH ROW
WHEN (current_setting('shoveler.writer', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION shoveler_note_commit();

-- Blocks DuckDB's flush, which resurrects deleted rows after a commit conflict. A client that
-- attached before auto_compact = false was set on the table would still run it.
CREATE FUNCTION shoveler_refuse_flush() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'Shoveler flushes this table itself. Attach the lake again, and DuckDB will '
    'skip the table; or run shoveler flush';
END $$;

-- Copies the owner and the privileges of ducklake_snapshot to a new object.
CREATE FUNCTION shoveler_share(object regclass) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
  model pg_class;
  item record;
BEGIN
  SELECT * INTO model FROM pg_class WHERE oid = 'ducklake_snapshot'::regclass;
  EXECUTE format('ALTER TABLE %s OWNER TO %s', object, model.relowner::regrole);
  FOR item IN
    SELECT a.privilege_type, a.grantee FROM aclexplode(model.relacl) a, pg_class c
    WHERE c.oid = object AND a.grantee <> model.relowner
      AND (c.relkind <> 'S' OR a.privilege_type IN ('SELECT', 'UPDATE'))
  LOOP
    EXECUTE format('GRANT %s ON %s TO %s', item.privilege_type, object,
      CASE item.grantee WHEN 0 THEN 'PUBLIC' ELSE item.grantee::regrole::text END);
  END LOOP;
END $$;

CREATE FUNCTION shoveler_guard(inlined regclass) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  EXECUTE format(
    'CREATE OR REPLACE TRIGGER shoveler_refuse_flush BEFORE DELETE ON %s '
    'WHEN (current_setting(''shoveler.writer'', true) IS DISTINCT FROM ''on'') '
    'EXECUTE FUNCTION shoveler_refuse_flush()', inlined);
  PERFORM shoveler_share(inlined);
END $$;

SELECT shoveler_share(object) FROM unnest(ARRAY[
  'shoveler_table', 'shoveler_foreign_commit', 'shoveler_retired_table',
  'shoveler_attempts', 'shoveler_attempts_served']::regclass[]) object;

INSERT INTO ducklake_metadata (key, value) VALUES ('shoveler_format', '1');
