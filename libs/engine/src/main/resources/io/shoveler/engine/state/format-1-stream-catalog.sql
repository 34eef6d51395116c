-- status: PENDING (to be compiled), WAITING (for a table), LOADING, ACTIVE or SUSPENDED.
-- build: the schema that holds the compiled functions and the state tables.
CREATE TABLE shoveler.streams (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_schema text NOT NULL,
  table_name text NOT NULL,
  target text NOT NULL,
  connector text,
  query text NOT NULL,
  schedule_ms bigint NOT NULL,
  requested_mode text NOT NULL,
  status text NOT NULL,
  error text,
  has_table boolean NOT NULL DEFAULT false,
  loaded boolean NOT NULL DEFAULT false,
  build text UNIQUE,
  compiled text,
  refreshed_at timestamptz,
  UNIQUE (table_schema, table_name)
) WITH (fillfactor = 20);

CREATE SEQUENCE shoveler.stream_builds;

-- The refresh history: a ring buffer with a fixed number of slots for each stream table.
CREATE TABLE shoveler.stream_refreshes (
  stream_id int NOT NULL,
  slot int NOT NULL,
  started_at timestamptz NOT NULL,
  mode text NOT NULL,
  rows_in bigint NOT NULL,
  rows_out bigint NOT NULL,
  duration interval NOT NULL,
  PRIMARY KEY (stream_id, slot)
) WITH (fillfactor = 70);

-- A sink compares this version to detect that its cache of shoveler.streams is stale.
CREATE TABLE shoveler.stream_version (version uuid NOT NULL);
INSERT INTO shoveler.stream_version VALUES (gen_random_uuid());

CREATE FUNCTION shoveler.streams_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE shoveler.stream_version SET version = gen_random_uuid();
  RETURN NULL;
END $$;

CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF status ON shoveler.streams
FOR EACH ROW EXECUTE FUNCTION shoveler.streams_changed();

-- Returns the catalog version, and takes a shared lock: until this transaction ends, no stream table
-- starts capturing deltas or is dropped.
CREATE FUNCTION shoveler.hold_streams() RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  held text := pg_advisory_xact_lock_shared(hashtext('shoveler.streams'));
BEGIN
  RETURN (SELECT version FROM shoveler.stream_version);
END $$;

-- Handles a failed refresh. A transaction conflict or lock timeout is rethrown for the caller to retry.
-- A cancellation or resource limit triggers a reload. Values in data error messages are redacted.
CREATE FUNCTION shoveler.stop_stream(failed text, state text, message text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF state ~ '^(40|55P03)' THEN
    RAISE EXCEPTION USING ERRCODE = state, MESSAGE = message;
  END IF;
  UPDATE shoveler.streams
  SET status = CASE WHEN loaded AND state ~ '^(53|54|57)' THEN 'PENDING' ELSE 'SUSPENDED' END,
    error = CASE WHEN state ~ '^(22|P0)' THEN regexp_replace(message, '".*"|(?<=: ).*|-?\m\d[\d.]*', '...', 'g')
      ELSE message END || ' (SQLSTATE ' || state || ')'
  WHERE build = failed AND status IN ('LOADING', 'ACTIVE');
END $$;

CREATE VIEW shoveler.stream_tables AS
SELECT table_schema, table_name, status, error,
  CASE schedule_ms WHEN 0 THEN 'immediate' ELSE (schedule_ms * interval '1 ms')::text END AS schedule,
  requested_mode,
  CASE WHEN compiled::json->>'fullReason' IS NOT NULL THEN 'FULL'
    WHEN compiled IS NOT NULL THEN 'DIFFERENTIAL' END AS refresh_mode,
  compiled::json->>'fullReason' AS full_reason,
  refreshed_at, connector, build AS state_schema, query
FROM shoveler.streams;

CREATE VIEW shoveler.dependencies AS
SELECT table_schema, table_name,
  input #>> '{table,name,schema}' AS source_schema,
  input #>> '{table,name,name}' AS source_table,
  input #>> '{table,target}' AS source_target,
  CASE input #>> '{table,target}' WHEN 'stream' THEN 'trigger' ELSE 'sink' END AS captured_by,
  ARRAY(
    SELECT c->>'name' FROM jsonb_array_elements(input #> '{table,columns}') c
    WHERE input->'used' @> (c->'id')) AS columns
FROM shoveler.streams, jsonb_array_elements(compiled::jsonb->'inputs') input;

CREATE VIEW shoveler.refresh_history AS
SELECT s.table_schema, s.table_name, r.started_at, r.mode,
  r.rows_in AS delta_rows_in, r.rows_out AS delta_rows_out,
  round(extract(epoch FROM r.duration) * 1000, 3) AS duration_ms
FROM shoveler.stream_refreshes r JOIN shoveler.streams s ON s.id = r.stream_id;
