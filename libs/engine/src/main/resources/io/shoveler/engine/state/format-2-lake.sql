-- published_build: the build whose rows the lake table contains.
-- published_layout: that table's columns. Once it is set, the stream table owns the lake table.
ALTER TABLE shoveler.streams
  ADD publish boolean NOT NULL DEFAULT false, ADD published_build text, ADD published_layout text;

-- The ids of the changed stream table rows that are not yet published to the lake.
CREATE TABLE shoveler.unpublished (stream_id int NOT NULL, row_id bytea NOT NULL);
CREATE INDEX ON shoveler.unpublished (stream_id);

CREATE FUNCTION shoveler.note_unpublished() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (
      SELECT FROM shoveler.streams WHERE id = TG_ARGV[0]::int AND publish AND published_build = build) THEN
    INSERT INTO shoveler.unpublished SELECT TG_ARGV[0]::int, c._row_id FROM changed c;
  END IF;
  RETURN NULL;
END $$;

-- The lake tables that are captured from the change feed, with their feed offsets.
CREATE TABLE shoveler.followed_tables (
  target text NOT NULL,
  table_schema text NOT NULL,
  table_name text NOT NULL,
  progress text NOT NULL,
  woken_by text,
  PRIMARY KEY (target, table_schema, table_name)
) WITH (fillfactor = 20);

-- For each mirrored table of a lake, the last commit by another writer that stream tables have processed.
CREATE TABLE shoveler.foreign_writes (
  target text NOT NULL,
  table_id bigint NOT NULL,
  snapshot_id bigint NOT NULL,
  PRIMARY KEY (target, table_id)
);

CREATE OR REPLACE VIEW shoveler.stream_tables AS
SELECT table_schema, table_name, status, error,
  CASE schedule_ms WHEN 0 THEN 'immediate' ELSE (schedule_ms * interval '1 ms')::text END AS schedule,
  requested_mode,
  CASE WHEN compiled::json->>'fullReason' IS NOT NULL THEN 'FULL'
       WHEN compiled IS NOT NULL THEN 'DIFFERENTIAL' END AS refresh_mode,
  compiled::json->>'fullReason' AS full_reason,
  refreshed_at, connector, build AS state_schema, query, publish AS published
FROM shoveler.streams;

CREATE OR REPLACE VIEW shoveler.dependencies AS
SELECT s.table_schema, s.table_name, source_schema, source_table,
  regexp_replace(source_target, '^feed:', '') AS source_target,
  CASE WHEN source_target = 'stream' THEN 'trigger'
       WHEN source_target ~ '^feed:' THEN 'change feed' || coalesce(' (' || f.woken_by || ')', '')
       ELSE 'sink' END AS captured_by,
  ARRAY(
    SELECT c->>'name' FROM jsonb_array_elements(input #> '{table,columns}') c
    WHERE input->'used' @> (c->'id')) AS columns
FROM shoveler.streams s
CROSS JOIN jsonb_array_elements(compiled::jsonb->'inputs') input
CROSS JOIN LATERAL (
  SELECT input #>> '{table,name,schema}', input #>> '{table,name,name}', input #>> '{table,target}')
  i (source_schema, source_table, source_target)
LEFT JOIN shoveler.followed_tables f
  ON ('feed:' || f.target, f.table_schema, f.table_name) = (source_target, source_schema, source_table);
