-- Schema shoveler as release 0.1.0 created it.
CREATE SCHEMA shoveler;
CREATE TABLE shoveler.format (version int NOT NULL);
INSERT INTO shoveler.format VALUES (1);
CREATE TABLE shoveler.offsets (
  connector text NOT NULL,
  topic text NOT NULL,
  partition int NOT NULL,
  owner uuid,
  next_offset bigint,
  memo text,
  PRIMARY KEY (connector, topic, partition)
) WITH (fillfactor = 30);
CREATE TABLE shoveler.table_states (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  target text NOT NULL,
  wanted_name text,
  folded_name text NOT NULL,
  table_schema text NOT NULL,
  table_name text NOT NULL,
  origin text NOT NULL,
  version bigint NOT NULL DEFAULT 0,
  definition text,
  history_of int UNIQUE REFERENCES shoveler.table_states ON DELETE CASCADE,
  UNIQUE (target, wanted_name),
  UNIQUE (target, folded_name)
);
CREATE TABLE shoveler.table_progress (
  table_id int PRIMARY KEY REFERENCES shoveler.table_states ON DELETE CASCADE,
  version bigint NOT NULL DEFAULT 0,
  progress text NOT NULL
) WITH (fillfactor = 30);
CREATE TABLE shoveler.tombstones (
  table_id int NOT NULL,
  probe bytea NOT NULL,
  position bytea NOT NULL,
  written_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (table_id, probe)
);
CREATE TABLE shoveler.handovers (
  table_id int NOT NULL,
  handover bytea NOT NULL,
  old_row text,
  PRIMARY KEY (table_id, handover)
);
CREATE TABLE shoveler.waiting_changes (
  table_id int NOT NULL,
  probe bytea NOT NULL,
  position bytea NOT NULL,
  awaits bytea,
  change text NOT NULL,
  PRIMARY KEY (table_id, probe, position)
);
CREATE INDEX ON shoveler.waiting_changes (table_id, awaits);
CREATE TABLE shoveler.history_ends (
  table_id int NOT NULL,
  probe bytea NOT NULL,
  position bytea NOT NULL,
  ended_at bigint NOT NULL,
  PRIMARY KEY (table_id, probe, position)
);
CREATE VIEW shoveler.tables AS
SELECT s.target, s.table_schema, s.table_name,
       s.origin::json->>'server' AS source_server,
       s.origin::json->>'database' AS source_database,
       s.origin::json->>'schema' AS source_schema,
       s.origin::json->>'table' AS source_table,
       CASE WHEN p.progress::json->>'stale' IS NOT NULL THEN 'needs resync'
            WHEN (p.progress::json->>'copying')::bool THEN 'copying'
            ELSE 'streaming' END AS state,
       p.progress::json->>'stale' AS reason,
       timestamptz '2000-01-01 00:00:00+00'
         + (p.progress::json->>'changedAt' || ' microseconds')::interval AS last_changed_at,
       (SELECT count(*) FROM shoveler.waiting_changes w WHERE w.table_id = s.id) AS waiting_changes
FROM shoveler.table_states s JOIN shoveler.table_progress p ON p.table_id = s.id;

-- status: PENDING (to be compiled), WAITING (for a table), LOADING, ACTIVE or SUSPENDED.
-- build: the schema that holds the compiled functions and the private state.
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

-- Each stream table's entries take turns in a fixed number of slots.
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

-- Tells a sink whether what it remembers of shoveler.streams still holds.
CREATE TABLE shoveler.stream_version (version uuid NOT NULL);
INSERT INTO shoveler.stream_version VALUES (gen_random_uuid());

CREATE FUNCTION shoveler.streams_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE shoveler.stream_version SET version = gen_random_uuid();
  RETURN NULL;
END $$;

CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF status ON shoveler.streams
FOR EACH ROW EXECUTE FUNCTION shoveler.streams_changed();

-- Until this transaction ends, no stream table starts capturing changes or is dropped.
CREATE FUNCTION shoveler.hold_streams() RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  held text := pg_advisory_xact_lock_shared(hashtext('shoveler.streams'));
BEGIN
  RETURN (SELECT version FROM shoveler.stream_version);
END $$;

-- Deals with a refresh that failed. A lost race is left to the caller, who will try again. One that
-- ran out of time or room gives way to a new load. Messages about data lose the values they quote.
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

-- A sum is kept as two totals, and a value leaves either one by subtraction. One adds the finite
-- values exactly. The other, the tally, is a row of counters of 19 digits each: from the right, the
-- NaNs, the positive and the negative infinities, and then the values of scale 0, 1, 2 and so on.

CREATE FUNCTION shoveler.finite(x numeric) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN CASE WHEN scale(x) IS NOT NULL THEN x END;

CREATE FUNCTION shoveler.tally(x numeric) RETURNS numeric LANGUAGE sql STABLE
RETURN CASE scale(x) WHEN 0 THEN 1e57 WHEN 2 THEN 1e95 WHEN 4 THEN 1e133 ELSE
  CASE WHEN scale(x) IS NOT NULL THEN ('1e' || (19 * (3 + least(scale(x), 6000)))::text)::numeric
    WHEN x = 'NaN' THEN 1 WHEN x > 0 THEN 1e19 WHEN x < 0 THEN 1e38 END END;

-- The float's exact value: a cast would round it to 15 digits.
CREATE FUNCTION shoveler.finite(x float8) RETURNS numeric LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  bits bigint := ('x' || encode(float8send(x), 'hex'))::bit(64)::bigint;
  biased int := (bits >> 52) & 2047;
  exponent int := greatest(biased, 1) - 1075;
  mantissa numeric := ((bits & 4503599627370495) + least(biased, 1) * 4503599627370496)
    * CASE WHEN bits < 0 THEN -1 ELSE 1 END;
BEGIN
  RETURN CASE WHEN biased = 2047 OR mantissa = 0 THEN NULL
    WHEN exponent >= 0 THEN trim_scale(mantissa * 2::numeric ^ exponent)
    ELSE trim_scale(mantissa * trunc(5::numeric ^ -exponent) * ('1e' || exponent)::numeric) END;
END $$;

CREATE FUNCTION shoveler.tally(x float8) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN CASE WHEN x = 'NaN' THEN 1 WHEN x = 'Infinity' THEN 1e19 WHEN x = '-Infinity' THEN 1e38
  WHEN x IS NOT NULL THEN 1e57 END;

-- As Postgres's own sum, it has the largest scale among the values.
CREATE FUNCTION shoveler.sum_of(total numeric, tally numeric) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  RETURN CASE WHEN tally = 0 THEN NULL
    WHEN tally % 1e57 = 0 THEN round(total, greatest(scale(total), (length(tally::text) - 1) / 19 - 3))
    WHEN tally % 1e38 = 0 THEN '-Infinity'
    WHEN tally % 1e19 = 0 AND tally % 1e57 < 1e38 THEN 'Infinity'
    ELSE 'NaN' END;
END $$;

-- The twin of io.shoveler.core.RowIds, for keys that arise inside Postgres: see docs/row-ids.md.
-- Each id_part gives a value's tag and payload, or NULL for NULL.

CREATE FUNCTION shoveler.id_probe(id bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN CASE WHEN length(id) <= 128 THEN id ELSE substr(id, 1, 128) || sha256(id) END;

CREATE FUNCTION shoveler.id_signed(bytes bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN set_byte(bytes, 0, get_byte(bytes, 0) # 128);

CREATE FUNCTION shoveler.id_part(x numeric) RETURNS bytea LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  whole text := split_part(abs(x)::text, '.', 1);
  fraction text := split_part(x::text, '.', 2);
  mask int := CASE WHEN x < 0 THEN 255 ELSE 0 END;
  digits bytea;
  exponent int;
BEGIN
  IF x = 0 OR scale(x) IS NULL THEN
    RETURN CASE x WHEN 0 THEN '\x12' WHEN '-Infinity' THEN '\x10' WHEN 'Infinity' THEN '\x14'
      ELSE '\x15' END::bytea;
  END IF;
  -- Read as hexadecimal, each pair of decimal digits becomes one byte.
  digits := ltrim(decode(
    repeat('0', length(whole) % 2) || whole || fraction || repeat('0', length(fraction) % 2), 'hex'), '\x00');
  exponent := length(digits) - (length(fraction) + 1) / 2;
  digits := rtrim(digits, '\x00');
  FOR i IN 0 .. length(digits) - 1 LOOP
    digits := set_byte(digits, i,
      (20 * (get_byte(digits, i) >> 4) + 2 * (get_byte(digits, i) & 15) + (i < length(digits) - 1)::int) # mask);
  END LOOP;
  RETURN CASE WHEN x < 0 THEN '\x11' ELSE '\x13' END::bytea
    || CASE WHEN abs(exponent) < 127 THEN set_byte('\x00', 0, (exponent + 128) # mask)
      ELSE set_byte('\x00', 0, CASE WHEN exponent < 0 THEN 0 ELSE 255 END # mask)
        || shoveler.id_signed(int8send(exponent # -(mask & 1))) END
    || digits;
END $$;

CREATE FUNCTION shoveler.id_part(x boolean) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN set_byte('\x00', 0, 8 + x::int);

CREATE FUNCTION shoveler.id_part(x float8) RETURNS bytea LANGUAGE sql STABLE
RETURN '\x18'::bytea || CASE WHEN x = 'NaN' THEN '\xfff8000000000000'
  WHEN x < 0 THEN int8send(~('x' || encode(float8send(x), 'hex'))::bit(64)::bigint)
  ELSE shoveler.id_signed(float8send(abs(x))) END;

CREATE FUNCTION shoveler.id_part(x text) RETURNS bytea LANGUAGE sql STABLE
RETURN '\x20'::bytea || convert_to(replace(x COLLATE "C", E'\x01', E'\x01\x02'), 'UTF8') || '\x00'::bytea;

CREATE FUNCTION shoveler.id_part(x bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x21'::bytea || decode(replace(replace(regexp_replace(encode(x, 'hex'), '..', '\& ', 'g'),
  '01 ', '0102'), '00 ', '0101'), 'hex') || '\x00'::bytea;

CREATE FUNCTION shoveler.id_part(x uuid) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x22'::bytea || uuid_send(x);

CREATE FUNCTION shoveler.id_part(x date) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x30'::bytea || CASE x WHEN 'infinity' THEN '\xffffffffffffffff'
  WHEN '-infinity' THEN '\x0000000000000000'
  ELSE shoveler.id_signed(int8send(x - date '2000-01-01')) END;

CREATE FUNCTION shoveler.id_part(x time) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x31'::bytea || shoveler.id_signed(time_send(x));

CREATE FUNCTION shoveler.id_part(x timestamp) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x32'::bytea || shoveler.id_signed(timestamp_send(x));

CREATE FUNCTION shoveler.id_part(x timestamptz) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x32'::bytea || shoveler.id_signed(timestamptz_send(x));

CREATE FUNCTION shoveler.id_part(x timetz) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN '\x33'::bytea || shoveler.id_signed(int8send((extract(epoch FROM x) * 1000000)::bigint))
  || shoveler.id_signed(int8send(-extract(timezone FROM x)::bigint));

-- Postgres compares intervals with years of 360 days, and its epoch has 365.25.
CREATE FUNCTION shoveler.id_part(x interval) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN shoveler.id_part(
  extract(epoch FROM x) - CASE WHEN isfinite(x) THEN extract(year FROM x) * 453600 ELSE 0 END);
