SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA shoveler;

CREATE SCHEMA shoveler_stream_4;

CREATE SCHEMA shoveler_stream_5;

CREATE TYPE shoveler_stream_4."change$1" AS (
	c1 integer,
	c2 text,
	w bigint
);

CREATE TYPE shoveler_stream_4."change$2" AS (
	c4 integer,
	c5 integer,
	c6 numeric(12,2),
	w bigint
);

CREATE TYPE shoveler_stream_4."delta$1" AS (
	c7 integer,
	c8 text,
	w bigint
);

CREATE TYPE shoveler_stream_4."delta$3" AS (
	c8 text,
	c18 bigint,
	c19 numeric,
	c20 bigint,
	c21 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_4."delta$5" AS (
	c11 integer,
	c18 bigint,
	c19 numeric,
	c20 bigint,
	c21 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_4."delta$7" AS (
	c8 text,
	c13 bigint,
	c14 numeric,
	c15 bigint,
	c16 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_4."delta$8" AS (
	c8 text,
	c22 bigint,
	c23 numeric(12,2),
	w bigint
);

CREATE TYPE shoveler_stream_5."change$1" AS (
	c1 integer,
	w bigint
);

CREATE TYPE shoveler_stream_5."delta$2" AS (
	c10 integer,
	c19 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_5."delta$3" AS (
	c10 integer,
	c20 bigint,
	w bigint
);

CREATE FUNCTION public.shoveler_claim(format_version text, changes text, message text, schema_changes integer, catalog_ids integer, file_ids integer, table_ids bigint[], foreign_snapshots bigint[], OUT snapshot bigint, OUT stamp bigint, OUT version bigint, OUT first_catalog_id bigint, OUT first_file_id bigint) RETURNS record
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
DECLARE
  patience timestamptz := clock_timestamp() + interval '1 second';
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
    IF clock_timestamp() > patience THEN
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
    -- Readers cache a table's statistics under next_file_id, so it always moves.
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
    RAISE serialization_failure USING MESSAGE = 'Another writer changed the table meanwhile';
  END IF;
  IF NOT EXISTS (SELECT FROM ducklake_metadata WHERE key = 'version' AND value = format_version)
  THEN
    RAISE feature_not_supported USING MESSAGE = format(
      'The lake was migrated from DuckLake format %s, which is the one that Shoveler writes. '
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

CREATE FUNCTION public.shoveler_guard(inlined regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
  EXECUTE format(
    'CREATE OR REPLACE TRIGGER shoveler_refuse_flush BEFORE DELETE ON %s '
    'WHEN (current_setting(''shoveler.writer'', true) IS DISTINCT FROM ''on'') '
    'EXECUTE FUNCTION shoveler_refuse_flush()', inlined);
  PERFORM shoveler_share(inlined);
END $$;

CREATE FUNCTION public.shoveler_note_attempt() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
  PERFORM nextval('shoveler_attempts');
  RETURN NULL;
END $$;

CREATE FUNCTION public.shoveler_note_commit() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $_$
BEGIN
  INSERT INTO shoveler_foreign_commit
  SELECT id[1]::bigint, NEW.snapshot_id
  FROM regexp_matches(NEW.changes_made, ':(\d{1,18})(?=,|$)', 'g') id
  UNION
  SELECT table_id, NEW.snapshot_id FROM ducklake_table WHERE end_snapshot = NEW.snapshot_id
  ON CONFLICT (table_id) DO UPDATE SET snapshot_id = excluded.snapshot_id;
  PERFORM setval('shoveler_attempts_served', last_value) FROM shoveler_attempts;
  RETURN NULL;
END $_$;

CREATE FUNCTION public.shoveler_notify() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF pg_catalog.pg_notification_queue_usage() < 0.01 THEN
    PERFORM pg_catalog.pg_notify('shoveler_lake', TG_TABLE_SCHEMA);
  END IF;
  RETURN NULL;
EXCEPTION WHEN OTHERS THEN
  RETURN NULL;
END $$;

CREATE FUNCTION public.shoveler_refuse_flush() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  RAISE EXCEPTION 'Shoveler flushes this table itself. Attach the lake again, and DuckDB will '
    'skip the table; or run shoveler flush';
END $$;

CREATE FUNCTION public.shoveler_share(object regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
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

CREATE FUNCTION shoveler.finite(x double precision) RETURNS numeric
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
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

CREATE FUNCTION shoveler.finite(x numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (scale(x) IS NOT NULL) THEN x ELSE NULL::numeric END;

CREATE FUNCTION shoveler.hold_streams() RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
  held text := pg_advisory_xact_lock_shared(hashtext('shoveler.streams'));
BEGIN
  RETURN (SELECT version FROM shoveler.stream_version);
END $$;

CREATE FUNCTION shoveler.id_part(x boolean) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN set_byte('\x00'::bytea, 0, (8 + (x)::integer));

CREATE FUNCTION shoveler.id_part(x bytea) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN (('\x21'::bytea || decode(replace(replace(regexp_replace(encode(x, 'hex'::text), '..'::text, '\& '::text, 'g'::text), '01 '::text, '0102'::text), '00 '::text, '0101'::text), 'hex'::text)) || '\x00'::bytea);

CREATE FUNCTION shoveler.id_signed(bytes bytea) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN set_byte(bytes, 0, (get_byte(bytes, 0) # 128));

CREATE FUNCTION shoveler.id_part(x date) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN ('\x30'::bytea || CASE x WHEN 'infinity'::date THEN '\xffffffffffffffff'::bytea WHEN '-infinity'::date THEN '\x0000000000000000'::bytea ELSE shoveler.id_signed(int8send(((x - '2000-01-01'::date))::bigint)) END);

CREATE FUNCTION shoveler.id_part(x double precision) RETURNS bytea
    LANGUAGE sql STABLE
    RETURN ('\x18'::bytea || CASE WHEN (x = 'NaN'::double precision) THEN '\xfff8000000000000'::bytea WHEN (x < (0)::double precision) THEN int8send((~ ((('x'::text || encode(float8send(x), 'hex'::text)))::bit(64))::bigint)) ELSE shoveler.id_signed(float8send(abs(x))) END);

CREATE FUNCTION shoveler.id_part(x bigint) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
DECLARE
  digits bytea;
BEGIN
  IF x = 0 THEN RETURN '\x12'; END IF;
  IF x < 0 THEN RETURN shoveler.id_part(x::numeric); END IF;
  FOR exponent IN 129 .. 138 LOOP
    digits := coalesce(set_byte('\x00', 0, (2 * (x % 100) + 1)::int) || digits,
      nullif(set_byte('\x00', 0, (2 * (x % 100))::int), '\x00'));
    x := x / 100;
    IF x = 0 THEN RETURN set_byte('\x1300', 1, exponent) || digits; END IF;
  END LOOP;
END $$;

CREATE FUNCTION shoveler.id_part(x numeric) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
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

CREATE FUNCTION shoveler.id_part(x interval) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN shoveler.id_part((EXTRACT(epoch FROM x) - CASE WHEN isfinite(x) THEN (EXTRACT(year FROM x) * (453600)::numeric) ELSE (0)::numeric END));

CREATE FUNCTION shoveler.id_part(x text) RETURNS bytea
    LANGUAGE sql STABLE
    RETURN (('\x20'::bytea || convert_to(replace((x COLLATE "C"), ''::text, ''::text), 'UTF8'::name)) || '\x00'::bytea);

CREATE FUNCTION shoveler.id_part(x time without time zone) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN ('\x31'::bytea || shoveler.id_signed(time_send(x)));

CREATE FUNCTION shoveler.id_part(x timestamp without time zone) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN ('\x32'::bytea || shoveler.id_signed(timestamp_send(x)));

CREATE FUNCTION shoveler.id_part(x timestamp with time zone) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN ('\x32'::bytea || shoveler.id_signed(timestamptz_send(x)));

CREATE FUNCTION shoveler.id_part(x time with time zone) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN (('\x33'::bytea || shoveler.id_signed(int8send(((EXTRACT(epoch FROM x) * (1000000)::numeric))::bigint))) || shoveler.id_signed(int8send((- (EXTRACT(timezone FROM x))::bigint))));

CREATE FUNCTION shoveler.id_part(x uuid) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN ('\x22'::bytea || uuid_send(x));

CREATE FUNCTION shoveler.id_probe(id bytea) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (length(id) <= 128) THEN id ELSE (substr(id, 1, 128) || sha256(id)) END;

CREATE FUNCTION shoveler.note_unpublished() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF EXISTS (
      SELECT FROM shoveler.streams WHERE id = TG_ARGV[0]::int AND publish AND published_build = build) THEN
    INSERT INTO shoveler.unpublished SELECT TG_ARGV[0]::int, c._row_id FROM changed c;
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION shoveler.stop_stream(failed text, state text, message text) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION shoveler.streams_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  UPDATE shoveler.stream_version SET version = gen_random_uuid();
  RETURN NULL;
END $$;

CREATE FUNCTION shoveler.sum_of(total numeric, tally numeric) RETURNS numeric
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
  RETURN CASE WHEN tally = 0 THEN NULL
    WHEN tally % 1e57 = 0 THEN round(total, greatest(scale(total), (length(tally::text) - 1) / 19 - 3))
    WHEN tally % 1e38 = 0 THEN '-Infinity'
    WHEN tally % 1e19 = 0 AND tally % 1e57 < 1e38 THEN 'Infinity'
    ELSE 'NaN' END;
END $$;

CREATE FUNCTION shoveler.tally(x double precision) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (x = 'NaN'::double precision) THEN (1)::numeric WHEN (x = 'Infinity'::double precision) THEN '10000000000000000000'::numeric WHEN (x = '-Infinity'::double precision) THEN '100000000000000000000000000000000000000'::numeric WHEN (x IS NOT NULL) THEN '1000000000000000000000000000000000000000000000000000000000'::numeric ELSE NULL::numeric END;

CREATE FUNCTION shoveler.tally(x numeric) RETURNS numeric
    LANGUAGE sql STABLE
    RETURN CASE scale(x) WHEN 0 THEN '1000000000000000000000000000000000000000000000000000000000'::numeric WHEN 2 THEN '100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000'::numeric WHEN 4 THEN '10000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000'::numeric ELSE CASE WHEN (scale(x) IS NOT NULL) THEN (('1e'::text || ((19 * (3 + LEAST(scale(x), 6000))))::text))::numeric WHEN (x = 'NaN'::numeric) THEN (1)::numeric WHEN (x > (0)::numeric) THEN '10000000000000000000'::numeric WHEN (x < (0)::numeric) THEN '100000000000000000000000000000000000000'::numeric ELSE NULL::numeric END END;

CREATE FUNCTION shoveler_stream_4.apply_staged(loading boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_memoize TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$DECLARE
  stream int := (SELECT id FROM shoveler.streams WHERE build = 'shoveler_stream_4');
  rows_in bigint := 0 + (SELECT count(*) FROM pg_temp.input$1) + (SELECT count(*) FROM pg_temp.input$2); rows_out bigint := 0; written bigint;
BEGIN
DECLARE
delta$1_adds boolean; delta$1_removes boolean;
delta$3_adds boolean; delta$3_removes boolean;
delta$5_adds boolean; delta$5_removes boolean;
delta$7_adds boolean; delta$7_removes boolean;
delta$8_adds boolean; delta$8_removes boolean;
BEGIN
CREATE TEMP TABLE delta$1 OF shoveler_stream_4.delta$1;
CREATE TEMP TABLE delta$3 OF shoveler_stream_4.delta$3;
CREATE TEMP TABLE delta$5 OF shoveler_stream_4.delta$5;
CREATE TEMP TABLE delta$7 OF shoveler_stream_4.delta$7;
CREATE TEMP TABLE delta$8 OF shoveler_stream_4.delta$8;
IF true THEN
  INSERT INTO pg_temp.delta$1 SELECT c7, c8, w FROM (SELECT ((c7)::integer) AS c7, ((c8)::text) AS c8, w FROM (SELECT d.c7 AS c7, d.c8 AS c8, shoveler.add(w) AS w FROM (SELECT c1 AS c7, c2 AS c8, w FROM (SELECT * FROM pg_temp.input$1) d) d GROUP BY d.c7, d.c8, () HAVING shoveler.add(w) <> 0) d) d;
  delta$1_adds := delta$1_adds OR FOUND; delta$1_removes := delta$1_adds AND NOT loading;
END IF;
IF loading OR true THEN
  WITH c AS MATERIALIZED (SELECT ((g.c11)::integer) AS c11, ((coalesce(s.c18, 0) + coalesce(g.c18, 0))::bigint) AS c18, ((trim_scale(coalesce(s.c19, 0) + coalesce(g.c19, 0)))::numeric) AS c19, ((coalesce(s.c20, 0) + coalesce(g.c20, 0))::bigint) AS c20, ((coalesce(s.c21, 0) + coalesce(g.c21, 0))::bigint) AS c21, s.c11 AS old_c11, s.c18 AS old_c18, s.c19 AS old_c19, s.c20 AS old_c20, s.c21 AS old_c21, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c11, shoveler.add(w * (num_nonnulls (c10))) AS c18, sum(CASE w WHEN 1 THEN shoveler.finite (c12) WHEN -1 THEN -(shoveler.finite (c12)) ELSE w * (shoveler.finite (c12)) END) AS c19, shoveler.add(w * ((c12 = 'NaN') :: int)) AS c20, shoveler.add(w * (num_nonnulls (c12))) AS c21, coalesce((c11)::int8, '-9223372036854775808') AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT c4 AS c10, c5 AS c11, c6 AS c12, w FROM (SELECT * FROM pg_temp.input$2) d) d OFFSET 0) d GROUP BY c11, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_4.groups$4 s WHERE s.k = g.k AND true AND s.c11 IS NOT DISTINCT FROM g.c11 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_4.groups$4 b SET c18 = d.c18, c19 = d.c19, c20 = d.c20, c21 = d.c21, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_4.groups$4 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_4.groups$4 SELECT k, c11, c18, c19, c20, c21, n FROM c d WHERE place IS NULL AND d.n <> 0 ORDER BY k)
INSERT INTO pg_temp.delta$5 SELECT c11, c18, c19, c20, c21, w FROM (SELECT c11, c18, c19, c20, c21, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21))
    UNION ALL SELECT old_c11, old_c18, old_c19, old_c20, old_c21, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21)) d;
  delta$5_adds := delta$5_adds OR FOUND; delta$5_removes := delta$5_adds AND NOT loading;
END IF;
IF delta$5_adds OR delta$5_removes THEN
  INSERT INTO pg_temp.delta$3 SELECT c8, c18, c19, c20, c21, w FROM (SELECT c8, CASE side WHEN 1 THEN c18 END AS c18, CASE side WHEN 1 THEN c19 END AS c19, CASE side WHEN 1 THEN c20 END AS c20, CASE side WHEN 1 THEN c21 END AS c21, d.w * b.w * side AS w FROM (SELECT * FROM pg_temp.delta$5) d, LATERAL (SELECT c7, c8, b.w, b.h, b.ctid AS place FROM shoveler_stream_4.bag$2 b WHERE true AND b.k0 = (c11)::int8 AND (c11 = c7) OFFSET 0) b, (VALUES (1), (-1)) sides(side)) d;
  delta$3_adds := delta$3_adds OR FOUND; delta$3_removes := delta$3_adds AND NOT loading;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  INSERT INTO pg_temp.delta$3 SELECT c8, c18, c19, c20, c21, w FROM (SELECT c8, c18, c19, c20, c21, d.w AS w FROM (SELECT * FROM pg_temp.delta$1) d LEFT JOIN LATERAL (SELECT c11, c18, c19, c20, c21, 1::int8 AS w, k AS h FROM shoveler_stream_4.groups$4 b WHERE b.k = (c7)::int8 AND (c11 = c7) OFFSET 0) b ON true) d;
  delta$3_adds := delta$3_adds OR FOUND; delta$3_removes := delta$3_adds AND NOT loading;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  WITH c AS MATERIALIZED (SELECT d.*, b.place FROM (SELECT *, coalesce((c7)::int8, '-9223372036854775808') AS k0, hash_record_extended(ROW(c7, c8), 0) AS h FROM (SELECT DISTINCT ON (c7) * FROM (SELECT * FROM pg_temp.delta$1) d ORDER BY c7, w DESC) d) d
    LEFT JOIN LATERAL (SELECT ctid AS place FROM shoveler_stream_4.bag$2 b WHERE b.k0 = d.k0 AND true AND b.c7 IS NOT DISTINCT FROM d.c7 LIMIT 1) b ON true),
  updated AS (UPDATE shoveler_stream_4.bag$2 b SET k0 = d.k0, h = d.h, c7 = d.c7, c8 = d.c8 FROM c d WHERE b.ctid = d.place AND d.w > 0),
  deleted AS (DELETE FROM shoveler_stream_4.bag$2 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.w > 0)))
INSERT INTO shoveler_stream_4.bag$2 SELECT k0, h, c7, c8, w FROM c WHERE place IS NULL ORDER BY k0;
END IF;
IF delta$3_adds OR delta$3_removes OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c8)::text) AS c8, ((coalesce(s.c13, 0) + coalesce(g.c13, 0))::bigint) AS c13, ((trim_scale(coalesce(s.c14, 0) + coalesce(g.c14, 0)))::numeric) AS c14, ((coalesce(s.c15, 0) + coalesce(g.c15, 0))::bigint) AS c15, ((coalesce(s.c16, 0) + coalesce(g.c16, 0))::bigint) AS c16, s.c8 AS old_c8, s.c13 AS old_c13, s.c14 AS old_c14, s.c15 AS old_c15, s.c16 AS old_c16, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c8, shoveler.add(w * (c18)) AS c13, sum(CASE w WHEN 1 THEN c19 WHEN -1 THEN -(c19) ELSE w * (c19) END) AS c14, shoveler.add(w * (c20)) AS c15, shoveler.add(w * (c21)) AS c16, hash_record_extended(ROW(c8), 0) AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT ((c8)::text) AS c8, ((c18)::bigint) AS c18, ((c19)::numeric) AS c19, ((c20)::bigint) AS c20, ((c21)::bigint) AS c21, w FROM (SELECT d.c8 AS c8, d.c18 AS c18, d.c19 AS c19, d.c20 AS c20, d.c21 AS c21, shoveler.add(w) AS w FROM (SELECT * FROM pg_temp.delta$3) d GROUP BY d.c8, d.c18, d.c19, d.c20, d.c21, () HAVING shoveler.add(w) <> 0) d OFFSET 0) d OFFSET 0) d GROUP BY c8, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_4.groups$6 s WHERE s.k = g.k AND true AND s.c8 IS NOT DISTINCT FROM g.c8 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_4.groups$6 b SET c13 = d.c13, c14 = d.c14, c15 = d.c15, c16 = d.c16, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_4.groups$6 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_4.groups$6 SELECT k, c8, c13, c14, c15, c16, n FROM c d WHERE place IS NULL AND d.n <> 0 ORDER BY k)
INSERT INTO pg_temp.delta$7 SELECT c8, c13, c14, c15, c16, w FROM (SELECT c8, c13, c14, c15, c16, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c8 IS NOT DISTINCT FROM d.c8 AND old_c13 IS NOT DISTINCT FROM d.c13 AND old_c14 IS NOT DISTINCT FROM d.c14 AND old_c15 IS NOT DISTINCT FROM d.c15 AND old_c16 IS NOT DISTINCT FROM d.c16))
    UNION ALL SELECT old_c8, old_c13, old_c14, old_c15, old_c16, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c8 IS NOT DISTINCT FROM d.c8 AND old_c13 IS NOT DISTINCT FROM d.c13 AND old_c14 IS NOT DISTINCT FROM d.c14 AND old_c15 IS NOT DISTINCT FROM d.c15 AND old_c16 IS NOT DISTINCT FROM d.c16)) d;
  delta$7_adds := delta$7_adds OR FOUND; delta$7_removes := delta$7_adds AND NOT loading;
END IF;
IF delta$7_adds OR delta$7_removes THEN
  INSERT INTO pg_temp.delta$8 SELECT c8, c22, c23, w FROM (SELECT ((c8)::text) AS c8, ((c22)::bigint) AS c22, ((c23)::numeric(12,2)) AS c23, w FROM (SELECT d.c8 AS c8, d.c22 AS c22, d.c23 AS c23, shoveler.add(w) AS w FROM (SELECT c8, ((COALESCE (c13 , 0))::bigint) AS c22, (((((CASE WHEN c15 > 0 THEN 'NaN' WHEN COALESCE (c16 , 0) > 0 THEN round (c14 , 2) END) :: numeric)) :: numeric (12 , 2))::numeric(12,2)) AS c23, w FROM (SELECT * FROM pg_temp.delta$7) d WHERE true) d GROUP BY d.c8, d.c22, d.c23, () HAVING shoveler.add(w) <> 0) d) d;
  delta$8_adds := delta$8_adds OR FOUND; delta$8_removes := delta$8_adds AND NOT loading;
END IF;
IF delta$8_removes THEN
  DECLARE
  places$ tid[] := ARRAY(SELECT place FROM (SELECT generate_series(d.w, -1), unnest(ARRAY(
      SELECT ctid FROM "public"."totals" t WHERE shoveler.id_probe(t._row_id) = shoveler.id_probe(d.id)
        AND t._row_id = d.id AND true AND t."name" IS NOT DISTINCT FROM d.c8 AND t."order_count" IS NOT DISTINCT FROM d.c22 AND t."total" IS NOT DISTINCT FROM d.c23 LIMIT -d.w)) AS place
    FROM (SELECT *, '\x01'::bytea || coalesce(shoveler.id_part(d.c8::text), '\xfe') AS id FROM (SELECT * FROM (SELECT * FROM pg_temp.delta$8) d WHERE w < 0) d OFFSET 0) d) d);
BEGIN
  DELETE FROM "public"."totals" t WHERE t.ctid = ANY (places$);
  GET DIAGNOSTICS rows_out = ROW_COUNT;
  IF rows_out < cardinality(places$) THEN
    RAISE data_corrupted USING MESSAGE = 'something else has changed its rows';
  END IF;
END;
END IF;
IF delta$8_adds THEN
  INSERT INTO "public"."totals" SELECT c8, c22, c23, '\x01'::bytea || coalesce(shoveler.id_part(d.c8::text), '\xfe') FROM (SELECT *, generate_series(1, w) FROM (SELECT * FROM (SELECT * FROM pg_temp.delta$8) d WHERE w > 0) d) d;
  GET DIAGNOSTICS written = ROW_COUNT;
  rows_out := rows_out + written;
END IF;
DROP TABLE pg_temp.delta$1;
DROP TABLE pg_temp.delta$3;
DROP TABLE pg_temp.delta$5;
DROP TABLE pg_temp.delta$7;
DROP TABLE pg_temp.delta$8;
IF loading THEN
ALTER TABLE shoveler_stream_4.bag$2 SET (fillfactor = 90);
ALTER TABLE shoveler_stream_4.groups$4 SET (fillfactor = 90);
ALTER TABLE shoveler_stream_4.groups$6 SET (fillfactor = 90);
END IF;
END;
DROP TABLE pg_temp.input$1;
DROP TABLE pg_temp.input$2;
INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('shoveler_stream_4.slot$'), CASE WHEN loading THEN now() ELSE statement_timestamp() END, CASE WHEN loading THEN 'LOAD' ELSE 'DIFFERENTIAL' END,
  rows_in, rows_out, clock_timestamp() - CASE WHEN loading THEN now() ELSE statement_timestamp() END)
ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
  rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;
END$_$;

CREATE FUNCTION shoveler_stream_4.refresh(queued boolean, input1 shoveler_stream_4."change$1"[] DEFAULT NULL::shoveler_stream_4."change$1"[], input2 shoveler_stream_4."change$2"[] DEFAULT NULL::shoveler_stream_4."change$2"[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_memoize TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$DECLARE
  stream int; rows_in bigint := 0; rows_out bigint := 0; written bigint; bytes bigint; input1_batches tid[]; input2_batches tid[];
BEGIN
  UPDATE shoveler.streams SET refreshed_at = statement_timestamp()
  WHERE build = 'shoveler_stream_4' AND loaded AND status IN ('LOADING', 'ACTIVE') RETURNING id INTO stream;
  IF stream IS NULL THEN RETURN; END IF;
  BEGIN
    IF queued THEN
SELECT 0 + (SELECT coalesce(sum(pg_column_size(batch)), 0) FROM shoveler_stream_4.queue$1) + (SELECT coalesce(sum(pg_column_size(batch)), 0) FROM shoveler_stream_4.queue$2), ARRAY(SELECT ctid FROM shoveler_stream_4.queue$1), ARRAY(SELECT ctid FROM shoveler_stream_4.queue$2) INTO bytes, input1_batches, input2_batches;
IF bytes > 8388608 THEN
  PERFORM shoveler_stream_4.stage();
  WITH taken AS (DELETE FROM shoveler_stream_4.queue$1 WHERE ctid = ANY (input1_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input1)
  INSERT INTO pg_temp.input$1 SELECT ((c1)::integer) AS c1, ((c2)::text) AS c2, w FROM (SELECT d.c1 AS c1, d.c2 AS c2, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c1, d.c2, () HAVING shoveler.add(w) <> 0) d;
  WITH taken AS (DELETE FROM shoveler_stream_4.queue$2 WHERE ctid = ANY (input2_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input2)
  INSERT INTO pg_temp.input$2 SELECT ((c4)::integer) AS c4, ((c5)::integer) AS c5, ((c6)::numeric(12,2)) AS c6, w FROM (SELECT d.c4 AS c4, d.c5 AS c5, d.c6 AS c6, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c4, d.c5, d.c6, () HAVING shoveler.add(w) <> 0) d;
  PERFORM shoveler_stream_4.apply_staged(false);
  RETURN;
END IF;
IF cardinality(input1_batches) = 1 AND input1 IS NULL THEN
  DELETE FROM shoveler_stream_4.queue$1 WHERE ctid = input1_batches[1] RETURNING batch INTO input1;
ELSIF cardinality(input1_batches) > 0 THEN
  WITH taken AS (DELETE FROM shoveler_stream_4.queue$1 WHERE ctid = ANY (input1_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input1)
  SELECT array_agg(ROW(d.*)::shoveler_stream_4.change$1) INTO input1 FROM (SELECT ((c1)::integer) AS c1, ((c2)::text) AS c2, w FROM (SELECT d.c1 AS c1, d.c2 AS c2, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c1, d.c2, () HAVING shoveler.add(w) <> 0) d) d;
END IF;
IF cardinality(input2_batches) = 1 AND input2 IS NULL THEN
  DELETE FROM shoveler_stream_4.queue$2 WHERE ctid = input2_batches[1] RETURNING batch INTO input2;
ELSIF cardinality(input2_batches) > 0 THEN
  WITH taken AS (DELETE FROM shoveler_stream_4.queue$2 WHERE ctid = ANY (input2_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input2)
  SELECT array_agg(ROW(d.*)::shoveler_stream_4.change$2) INTO input2 FROM (SELECT ((c4)::integer) AS c4, ((c5)::integer) AS c5, ((c6)::numeric(12,2)) AS c6, w FROM (SELECT d.c4 AS c4, d.c5 AS c5, d.c6 AS c6, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c4, d.c5, d.c6, () HAVING shoveler.add(w) <> 0) d) d;
END IF;

    END IF;
    rows_in := 0 + coalesce(cardinality(input1), 0) + coalesce(cardinality(input2), 0);
    IF rows_in = 0 AND NOT false THEN RETURN; END IF;
DECLARE
loading boolean := false;
delta$1 shoveler_stream_4.delta$1[];
delta$3 shoveler_stream_4.delta$3[];
delta$5 shoveler_stream_4.delta$5[];
delta$7 shoveler_stream_4.delta$7[];
delta$8 shoveler_stream_4.delta$8[];
delta$1_adds boolean; delta$1_removes boolean;
delta$3_adds boolean; delta$3_removes boolean;
delta$5_adds boolean; delta$5_removes boolean;
delta$7_adds boolean; delta$7_removes boolean;
delta$8_adds boolean; delta$8_removes boolean;
BEGIN
IF input1 IS NOT NULL THEN
  SELECT array_agg(ROW(c7, c8, w)::shoveler_stream_4.delta$1), max(w) > 0, min(w) < 0 FROM (SELECT ((c7)::integer) AS c7, ((c8)::text) AS c8, w FROM (SELECT d.c7 AS c7, d.c8 AS c8, shoveler.add(w) AS w FROM (SELECT c1 AS c7, c2 AS c8, w FROM (SELECT * FROM unnest(input1)) d) d GROUP BY d.c7, d.c8, () HAVING shoveler.add(w) <> 0) d) d INTO delta$1, delta$1_adds, delta$1_removes;
END IF;
IF input2 IS NOT NULL OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c11)::integer) AS c11, ((coalesce(s.c18, 0) + coalesce(g.c18, 0))::bigint) AS c18, ((trim_scale(coalesce(s.c19, 0) + coalesce(g.c19, 0)))::numeric) AS c19, ((coalesce(s.c20, 0) + coalesce(g.c20, 0))::bigint) AS c20, ((coalesce(s.c21, 0) + coalesce(g.c21, 0))::bigint) AS c21, s.c11 AS old_c11, s.c18 AS old_c18, s.c19 AS old_c19, s.c20 AS old_c20, s.c21 AS old_c21, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c11, shoveler.add(w * (num_nonnulls (c10))) AS c18, sum(CASE w WHEN 1 THEN shoveler.finite (c12) WHEN -1 THEN -(shoveler.finite (c12)) ELSE w * (shoveler.finite (c12)) END) AS c19, shoveler.add(w * ((c12 = 'NaN') :: int)) AS c20, shoveler.add(w * (num_nonnulls (c12))) AS c21, coalesce((c11)::int8, '-9223372036854775808') AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT c4 AS c10, c5 AS c11, c6 AS c12, w FROM (SELECT * FROM unnest(input2)) d) d OFFSET 0) d GROUP BY c11, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_4.groups$4 s WHERE s.k = g.k AND true AND s.c11 IS NOT DISTINCT FROM g.c11 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_4.groups$4 b SET c18 = d.c18, c19 = d.c19, c20 = d.c20, c21 = d.c21, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_4.groups$4 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_4.groups$4 SELECT k, c11, c18, c19, c20, c21, n FROM c d WHERE place IS NULL AND d.n <> 0)
SELECT array_agg(ROW(c11, c18, c19, c20, c21, w)::shoveler_stream_4.delta$5), max(w) > 0, min(w) < 0 FROM (SELECT c11, c18, c19, c20, c21, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21))
    UNION ALL SELECT old_c11, old_c18, old_c19, old_c20, old_c21, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21)) d INTO delta$5, delta$5_adds, delta$5_removes;
END IF;
IF delta$5_adds OR delta$5_removes THEN
  delta$3 := delta$3 || ARRAY(SELECT ROW(c8, c18, c19, c20, c21, w)::shoveler_stream_4.delta$3 FROM (SELECT c8, CASE side WHEN 1 THEN c18 END AS c18, CASE side WHEN 1 THEN c19 END AS c19, CASE side WHEN 1 THEN c20 END AS c20, CASE side WHEN 1 THEN c21 END AS c21, d.w * b.w * side AS w FROM (SELECT * FROM unnest(delta$5)) d, LATERAL (SELECT c7, c8, b.w, b.h, b.ctid AS place FROM shoveler_stream_4.bag$2 b WHERE true AND b.k0 = (c11)::int8 AND (c11 = c7) OFFSET 0) b, (VALUES (1), (-1)) sides(side)) d);
  delta$3_adds := cardinality(delta$3) > 0;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  delta$3 := delta$3 || ARRAY(SELECT ROW(c8, c18, c19, c20, c21, w)::shoveler_stream_4.delta$3 FROM (SELECT c8, c18, c19, c20, c21, d.w AS w FROM (SELECT * FROM unnest(delta$1)) d LEFT JOIN LATERAL (SELECT c11, c18, c19, c20, c21, 1::int8 AS w, k AS h FROM shoveler_stream_4.groups$4 b WHERE b.k = (c7)::int8 AND (c11 = c7) OFFSET 0) b ON true) d);
  delta$3_adds := cardinality(delta$3) > 0;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  WITH c AS MATERIALIZED (SELECT d.*, b.place FROM (SELECT *, coalesce((c7)::int8, '-9223372036854775808') AS k0, hash_record_extended(ROW(c7, c8), 0) AS h FROM (SELECT DISTINCT ON (c7) * FROM (SELECT * FROM unnest(delta$1)) d ORDER BY c7, w DESC) d) d
    LEFT JOIN LATERAL (SELECT ctid AS place FROM shoveler_stream_4.bag$2 b WHERE b.k0 = d.k0 AND true AND b.c7 IS NOT DISTINCT FROM d.c7 LIMIT 1) b ON true),
  updated AS (UPDATE shoveler_stream_4.bag$2 b SET k0 = d.k0, h = d.h, c7 = d.c7, c8 = d.c8 FROM c d WHERE b.ctid = d.place AND d.w > 0),
  deleted AS (DELETE FROM shoveler_stream_4.bag$2 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.w > 0)))
INSERT INTO shoveler_stream_4.bag$2 SELECT k0, h, c7, c8, w FROM c WHERE place IS NULL;
END IF;
IF delta$3_adds OR delta$3_removes OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c8)::text) AS c8, ((coalesce(s.c13, 0) + coalesce(g.c13, 0))::bigint) AS c13, ((trim_scale(coalesce(s.c14, 0) + coalesce(g.c14, 0)))::numeric) AS c14, ((coalesce(s.c15, 0) + coalesce(g.c15, 0))::bigint) AS c15, ((coalesce(s.c16, 0) + coalesce(g.c16, 0))::bigint) AS c16, s.c8 AS old_c8, s.c13 AS old_c13, s.c14 AS old_c14, s.c15 AS old_c15, s.c16 AS old_c16, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c8, shoveler.add(w * (c18)) AS c13, sum(CASE w WHEN 1 THEN c19 WHEN -1 THEN -(c19) ELSE w * (c19) END) AS c14, shoveler.add(w * (c20)) AS c15, shoveler.add(w * (c21)) AS c16, hash_record_extended(ROW(c8), 0) AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT ((c8)::text) AS c8, ((c18)::bigint) AS c18, ((c19)::numeric) AS c19, ((c20)::bigint) AS c20, ((c21)::bigint) AS c21, w FROM (SELECT d.c8 AS c8, d.c18 AS c18, d.c19 AS c19, d.c20 AS c20, d.c21 AS c21, shoveler.add(w) AS w FROM (SELECT * FROM unnest(delta$3)) d GROUP BY d.c8, d.c18, d.c19, d.c20, d.c21, () HAVING shoveler.add(w) <> 0) d OFFSET 0) d OFFSET 0) d GROUP BY c8, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_4.groups$6 s WHERE s.k = g.k AND true AND s.c8 IS NOT DISTINCT FROM g.c8 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_4.groups$6 b SET c13 = d.c13, c14 = d.c14, c15 = d.c15, c16 = d.c16, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_4.groups$6 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_4.groups$6 SELECT k, c8, c13, c14, c15, c16, n FROM c d WHERE place IS NULL AND d.n <> 0)
SELECT array_agg(ROW(c8, c13, c14, c15, c16, w)::shoveler_stream_4.delta$7), max(w) > 0, min(w) < 0 FROM (SELECT c8, c13, c14, c15, c16, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c8 IS NOT DISTINCT FROM d.c8 AND old_c13 IS NOT DISTINCT FROM d.c13 AND old_c14 IS NOT DISTINCT FROM d.c14 AND old_c15 IS NOT DISTINCT FROM d.c15 AND old_c16 IS NOT DISTINCT FROM d.c16))
    UNION ALL SELECT old_c8, old_c13, old_c14, old_c15, old_c16, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c8 IS NOT DISTINCT FROM d.c8 AND old_c13 IS NOT DISTINCT FROM d.c13 AND old_c14 IS NOT DISTINCT FROM d.c14 AND old_c15 IS NOT DISTINCT FROM d.c15 AND old_c16 IS NOT DISTINCT FROM d.c16)) d INTO delta$7, delta$7_adds, delta$7_removes;
END IF;
IF delta$7_adds OR delta$7_removes THEN
  SELECT array_agg(ROW(c8, c22, c23, w)::shoveler_stream_4.delta$8), max(w) > 0, min(w) < 0 FROM (SELECT ((c8)::text) AS c8, ((c22)::bigint) AS c22, ((c23)::numeric(12,2)) AS c23, w FROM (SELECT d.c8 AS c8, d.c22 AS c22, d.c23 AS c23, shoveler.add(w) AS w FROM (SELECT c8, ((COALESCE (c13 , 0))::bigint) AS c22, (((((CASE WHEN c15 > 0 THEN 'NaN' WHEN COALESCE (c16 , 0) > 0 THEN round (c14 , 2) END) :: numeric)) :: numeric (12 , 2))::numeric(12,2)) AS c23, w FROM (SELECT * FROM unnest(delta$7)) d WHERE true) d GROUP BY d.c8, d.c22, d.c23, () HAVING shoveler.add(w) <> 0) d) d INTO delta$8, delta$8_adds, delta$8_removes;
END IF;
IF delta$8_removes THEN
  DECLARE
  places$ tid[] := ARRAY(SELECT place FROM (SELECT generate_series(d.w, -1), unnest(ARRAY(
      SELECT ctid FROM "public"."totals" t WHERE shoveler.id_probe(t._row_id) = shoveler.id_probe(d.id)
        AND t._row_id = d.id AND true AND t."name" IS NOT DISTINCT FROM d.c8 AND t."order_count" IS NOT DISTINCT FROM d.c22 AND t."total" IS NOT DISTINCT FROM d.c23 LIMIT -d.w)) AS place
    FROM (SELECT *, '\x01'::bytea || coalesce(shoveler.id_part(d.c8::text), '\xfe') AS id FROM (SELECT * FROM (SELECT * FROM unnest(delta$8)) d WHERE w < 0) d OFFSET 0) d) d);
BEGIN
  DELETE FROM "public"."totals" t WHERE t.ctid = ANY (places$);
  GET DIAGNOSTICS rows_out = ROW_COUNT;
  IF rows_out < cardinality(places$) THEN
    RAISE data_corrupted USING MESSAGE = 'something else has changed its rows';
  END IF;
END;
END IF;
IF delta$8_adds THEN
  INSERT INTO "public"."totals" SELECT c8, c22, c23, '\x01'::bytea || coalesce(shoveler.id_part(d.c8::text), '\xfe') FROM (SELECT *, generate_series(1, w) FROM (SELECT * FROM (SELECT * FROM unnest(delta$8)) d WHERE w > 0) d) d;
  GET DIAGNOSTICS written = ROW_COUNT;
  rows_out := rows_out + written;
END IF;
END;
  EXCEPTION WHEN OTHERS OR query_canceled THEN
    PERFORM shoveler.stop_stream('shoveler_stream_4', SQLSTATE, SQLERRM);
    RETURN;
  END;
INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('shoveler_stream_4.slot$'), statement_timestamp(), 'DIFFERENTIAL',
  rows_in, rows_out, clock_timestamp() - statement_timestamp())
ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
  rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;
END$_$;

CREATE FUNCTION shoveler_stream_4.stage() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_memoize TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$BEGIN
CREATE TABLE pg_temp.input$1 OF shoveler_stream_4.change$1;
CREATE TABLE pg_temp.input$2 OF shoveler_stream_4.change$2;
END$_$;

CREATE FUNCTION shoveler_stream_5.apply_staged(loading boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_memoize TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$DECLARE
  stream int := (SELECT id FROM shoveler.streams WHERE build = 'shoveler_stream_5');
  rows_in bigint := 0 + (SELECT count(*) FROM pg_temp.input$1); rows_out bigint := 0; written bigint;
BEGIN
DECLARE
delta$2_adds boolean; delta$2_removes boolean;
delta$3_adds boolean; delta$3_removes boolean;
BEGIN
CREATE TEMP TABLE delta$2 OF shoveler_stream_5.delta$2;
CREATE TEMP TABLE delta$3 OF shoveler_stream_5.delta$3;
IF loading OR true THEN
  WITH c AS MATERIALIZED (SELECT ((g.c10)::integer) AS c10, ((coalesce(s.c19, 0) + coalesce(g.c19, 0))::bigint) AS c19, s.c10 AS old_c10, s.c19 AS old_c19, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c10, shoveler.add(w * (1)) AS c19, coalesce((c10)::int8, '-9223372036854775808') AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT c1 AS c10, w FROM (SELECT * FROM pg_temp.input$1) d) d OFFSET 0) d GROUP BY c10, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_5.groups$1 s WHERE s.k = g.k AND true AND s.c10 IS NOT DISTINCT FROM g.c10 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_5.groups$1 b SET c19 = d.c19, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_5.groups$1 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_5.groups$1 SELECT k, c10, c19, n FROM c d WHERE place IS NULL AND d.n <> 0 ORDER BY k)
INSERT INTO pg_temp.delta$2 SELECT c10, c19, w FROM (SELECT c10, c19, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c10 IS NOT DISTINCT FROM d.c10 AND old_c19 IS NOT DISTINCT FROM d.c19))
    UNION ALL SELECT old_c10, old_c19, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c10 IS NOT DISTINCT FROM d.c10 AND old_c19 IS NOT DISTINCT FROM d.c19)) d;
  delta$2_adds := delta$2_adds OR FOUND; delta$2_removes := delta$2_adds AND NOT loading;
END IF;
IF delta$2_adds OR delta$2_removes THEN
  INSERT INTO pg_temp.delta$3 SELECT c10, c20, w FROM (SELECT ((c10)::integer) AS c10, ((c20)::bigint) AS c20, w FROM (SELECT d.c10 AS c10, d.c20 AS c20, shoveler.add(w) AS w FROM (SELECT c10, ((COALESCE (c19 , 0))::bigint) AS c20, w FROM (SELECT * FROM pg_temp.delta$2) d WHERE true) d GROUP BY d.c10, d.c20, () HAVING shoveler.add(w) <> 0) d) d;
  delta$3_adds := delta$3_adds OR FOUND; delta$3_removes := delta$3_adds AND NOT loading;
END IF;
IF delta$3_removes THEN
  DECLARE
  places$ tid[] := ARRAY(SELECT place FROM (SELECT generate_series(d.w, -1), unnest(ARRAY(
      SELECT ctid FROM "public"."version_counts" t WHERE shoveler.id_probe(t._row_id) = shoveler.id_probe(d.id)
        AND t._row_id = d.id AND true AND t."id" IS NOT DISTINCT FROM d.c10 AND t."version_count" IS NOT DISTINCT FROM d.c20 LIMIT -d.w)) AS place
    FROM (SELECT *, '\x01'::bytea || coalesce(shoveler.id_part(d.c10::int8), '\xfe') AS id FROM (SELECT * FROM (SELECT * FROM pg_temp.delta$3) d WHERE w < 0) d OFFSET 0) d) d);
BEGIN
  DELETE FROM "public"."version_counts" t WHERE t.ctid = ANY (places$);
  GET DIAGNOSTICS rows_out = ROW_COUNT;
  IF rows_out < cardinality(places$) THEN
    RAISE data_corrupted USING MESSAGE = 'something else has changed its rows';
  END IF;
END;
END IF;
IF delta$3_adds THEN
  INSERT INTO "public"."version_counts" SELECT c10, c20, '\x01'::bytea || coalesce(shoveler.id_part(d.c10::int8), '\xfe') FROM (SELECT *, generate_series(1, w) FROM (SELECT * FROM (SELECT * FROM pg_temp.delta$3) d WHERE w > 0) d) d;
  GET DIAGNOSTICS written = ROW_COUNT;
  rows_out := rows_out + written;
END IF;
DROP TABLE pg_temp.delta$2;
DROP TABLE pg_temp.delta$3;
IF loading THEN
ALTER TABLE shoveler_stream_5.groups$1 SET (fillfactor = 90);
END IF;
END;
DROP TABLE pg_temp.input$1;
INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('shoveler_stream_5.slot$'), CASE WHEN loading THEN now() ELSE statement_timestamp() END, CASE WHEN loading THEN 'LOAD' ELSE 'DIFFERENTIAL' END,
  rows_in, rows_out, clock_timestamp() - CASE WHEN loading THEN now() ELSE statement_timestamp() END)
ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
  rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;
END$_$;

CREATE FUNCTION shoveler_stream_5.refresh(queued boolean, input1 shoveler_stream_5."change$1"[] DEFAULT NULL::shoveler_stream_5."change$1"[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_memoize TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$DECLARE
  stream int; rows_in bigint := 0; rows_out bigint := 0; written bigint; bytes bigint; input1_batches tid[];
BEGIN
  UPDATE shoveler.streams SET refreshed_at = statement_timestamp()
  WHERE build = 'shoveler_stream_5' AND loaded AND status IN ('LOADING', 'ACTIVE') RETURNING id INTO stream;
  IF stream IS NULL THEN RETURN; END IF;
  BEGIN
    IF queued THEN
SELECT 0 + (SELECT coalesce(sum(pg_column_size(batch)), 0) FROM shoveler_stream_5.queue$1), ARRAY(SELECT ctid FROM shoveler_stream_5.queue$1) INTO bytes, input1_batches;
IF bytes > 8388608 THEN
  PERFORM shoveler_stream_5.stage();
  WITH taken AS (DELETE FROM shoveler_stream_5.queue$1 WHERE ctid = ANY (input1_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input1)
  INSERT INTO pg_temp.input$1 SELECT ((c1)::integer) AS c1, w FROM (SELECT d.c1 AS c1, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c1, () HAVING shoveler.add(w) <> 0) d;
  PERFORM shoveler_stream_5.apply_staged(false);
  RETURN;
END IF;
IF cardinality(input1_batches) = 1 AND input1 IS NULL THEN
  DELETE FROM shoveler_stream_5.queue$1 WHERE ctid = input1_batches[1] RETURNING batch INTO input1;
ELSIF cardinality(input1_batches) > 0 THEN
  WITH taken AS (DELETE FROM shoveler_stream_5.queue$1 WHERE ctid = ANY (input1_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input1)
  SELECT array_agg(ROW(d.*)::shoveler_stream_5.change$1) INTO input1 FROM (SELECT ((c1)::integer) AS c1, w FROM (SELECT d.c1 AS c1, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c1, () HAVING shoveler.add(w) <> 0) d) d;
END IF;

    END IF;
    rows_in := 0 + coalesce(cardinality(input1), 0);
    IF rows_in = 0 AND NOT false THEN RETURN; END IF;
DECLARE
loading boolean := false;
delta$2 shoveler_stream_5.delta$2[];
delta$3 shoveler_stream_5.delta$3[];
delta$2_adds boolean; delta$2_removes boolean;
delta$3_adds boolean; delta$3_removes boolean;
BEGIN
IF input1 IS NOT NULL OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c10)::integer) AS c10, ((coalesce(s.c19, 0) + coalesce(g.c19, 0))::bigint) AS c19, s.c10 AS old_c10, s.c19 AS old_c19, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c10, shoveler.add(w * (1)) AS c19, coalesce((c10)::int8, '-9223372036854775808') AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT c1 AS c10, w FROM (SELECT * FROM unnest(input1)) d) d OFFSET 0) d GROUP BY c10, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_5.groups$1 s WHERE s.k = g.k AND true AND s.c10 IS NOT DISTINCT FROM g.c10 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_5.groups$1 b SET c19 = d.c19, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_5.groups$1 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_5.groups$1 SELECT k, c10, c19, n FROM c d WHERE place IS NULL AND d.n <> 0)
SELECT array_agg(ROW(c10, c19, w)::shoveler_stream_5.delta$2), max(w) > 0, min(w) < 0 FROM (SELECT c10, c19, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c10 IS NOT DISTINCT FROM d.c10 AND old_c19 IS NOT DISTINCT FROM d.c19))
    UNION ALL SELECT old_c10, old_c19, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c10 IS NOT DISTINCT FROM d.c10 AND old_c19 IS NOT DISTINCT FROM d.c19)) d INTO delta$2, delta$2_adds, delta$2_removes;
END IF;
IF delta$2_adds OR delta$2_removes THEN
  SELECT array_agg(ROW(c10, c20, w)::shoveler_stream_5.delta$3), max(w) > 0, min(w) < 0 FROM (SELECT ((c10)::integer) AS c10, ((c20)::bigint) AS c20, w FROM (SELECT d.c10 AS c10, d.c20 AS c20, shoveler.add(w) AS w FROM (SELECT c10, ((COALESCE (c19 , 0))::bigint) AS c20, w FROM (SELECT * FROM unnest(delta$2)) d WHERE true) d GROUP BY d.c10, d.c20, () HAVING shoveler.add(w) <> 0) d) d INTO delta$3, delta$3_adds, delta$3_removes;
END IF;
IF delta$3_removes THEN
  DECLARE
  places$ tid[] := ARRAY(SELECT place FROM (SELECT generate_series(d.w, -1), unnest(ARRAY(
      SELECT ctid FROM "public"."version_counts" t WHERE shoveler.id_probe(t._row_id) = shoveler.id_probe(d.id)
        AND t._row_id = d.id AND true AND t."id" IS NOT DISTINCT FROM d.c10 AND t."version_count" IS NOT DISTINCT FROM d.c20 LIMIT -d.w)) AS place
    FROM (SELECT *, '\x01'::bytea || coalesce(shoveler.id_part(d.c10::int8), '\xfe') AS id FROM (SELECT * FROM (SELECT * FROM unnest(delta$3)) d WHERE w < 0) d OFFSET 0) d) d);
BEGIN
  DELETE FROM "public"."version_counts" t WHERE t.ctid = ANY (places$);
  GET DIAGNOSTICS rows_out = ROW_COUNT;
  IF rows_out < cardinality(places$) THEN
    RAISE data_corrupted USING MESSAGE = 'something else has changed its rows';
  END IF;
END;
END IF;
IF delta$3_adds THEN
  INSERT INTO "public"."version_counts" SELECT c10, c20, '\x01'::bytea || coalesce(shoveler.id_part(d.c10::int8), '\xfe') FROM (SELECT *, generate_series(1, w) FROM (SELECT * FROM (SELECT * FROM unnest(delta$3)) d WHERE w > 0) d) d;
  GET DIAGNOSTICS written = ROW_COUNT;
  rows_out := rows_out + written;
END IF;
END;
  EXCEPTION WHEN OTHERS OR query_canceled THEN
    PERFORM shoveler.stop_stream('shoveler_stream_5', SQLSTATE, SQLERRM);
    RETURN;
  END;
INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('shoveler_stream_5.slot$'), statement_timestamp(), 'DIFFERENTIAL',
  rows_in, rows_out, clock_timestamp() - statement_timestamp())
ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
  rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;
END$_$;

CREATE FUNCTION shoveler_stream_5.stage() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_memoize TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$BEGIN
CREATE TABLE pg_temp.input$1 OF shoveler_stream_5.change$1;
END$_$;

CREATE AGGREGATE shoveler.add(bigint) (
    SFUNC = int8pl,
    STYPE = bigint,
    INITCOND = '0'
);

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.ducklake_column (
    column_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    table_id bigint,
    column_order bigint,
    column_name character varying,
    column_type character varying,
    initial_default character varying,
    default_value character varying,
    nulls_allowed boolean,
    parent_column bigint,
    default_value_type character varying,
    default_value_dialect character varying
);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN column_id SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN begin_snapshot SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN end_snapshot SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN table_id SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN column_order SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN column_name SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN column_type SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN initial_default SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN default_value SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN nulls_allowed SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN parent_column SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN default_value_type SET (pg_attver=40332040);
ALTER TABLE ONLY public.ducklake_column ALTER COLUMN default_value_dialect SET (pg_attver=40332040);

CREATE TABLE public.ducklake_column_mapping (
    mapping_id bigint,
    table_id bigint,
    type character varying
);
ALTER TABLE ONLY public.ducklake_column_mapping ALTER COLUMN mapping_id SET (pg_attver=40436048);
ALTER TABLE ONLY public.ducklake_column_mapping ALTER COLUMN table_id SET (pg_attver=40436048);
ALTER TABLE ONLY public.ducklake_column_mapping ALTER COLUMN type SET (pg_attver=40436048);

CREATE TABLE public.ducklake_column_tag (
    table_id bigint,
    column_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    key character varying,
    value character varying
);
ALTER TABLE ONLY public.ducklake_column_tag ALTER COLUMN table_id SET (pg_attver=40232712);
ALTER TABLE ONLY public.ducklake_column_tag ALTER COLUMN column_id SET (pg_attver=40232712);
ALTER TABLE ONLY public.ducklake_column_tag ALTER COLUMN begin_snapshot SET (pg_attver=40232712);
ALTER TABLE ONLY public.ducklake_column_tag ALTER COLUMN end_snapshot SET (pg_attver=40232712);
ALTER TABLE ONLY public.ducklake_column_tag ALTER COLUMN key SET (pg_attver=40232712);
ALTER TABLE ONLY public.ducklake_column_tag ALTER COLUMN value SET (pg_attver=40232712);

CREATE TABLE public.ducklake_data_file (
    data_file_id bigint NOT NULL,
    table_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    file_order bigint,
    path character varying,
    path_is_relative boolean,
    file_format character varying,
    record_count bigint,
    file_size_bytes bigint,
    footer_size bigint,
    row_id_start bigint,
    partition_id bigint,
    encryption_key character varying,
    mapping_id bigint,
    partial_max bigint
);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN data_file_id SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN table_id SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN begin_snapshot SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN end_snapshot SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN file_order SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN path SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN path_is_relative SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN file_format SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN record_count SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN file_size_bytes SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN footer_size SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN row_id_start SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN partition_id SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN encryption_key SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN mapping_id SET (pg_attver=40247608);
ALTER TABLE ONLY public.ducklake_data_file ALTER COLUMN partial_max SET (pg_attver=40247608);

CREATE TABLE public.ducklake_delete_file (
    delete_file_id bigint NOT NULL,
    table_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    data_file_id bigint,
    path character varying,
    path_is_relative boolean,
    format character varying,
    delete_count bigint,
    file_size_bytes bigint,
    footer_size bigint,
    encryption_key character varying,
    partial_max bigint
);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN delete_file_id SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN table_id SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN begin_snapshot SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN end_snapshot SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN data_file_id SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN path SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN path_is_relative SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN format SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN delete_count SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN file_size_bytes SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN footer_size SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN encryption_key SET (pg_attver=40309728);
ALTER TABLE ONLY public.ducklake_delete_file ALTER COLUMN partial_max SET (pg_attver=40309728);

CREATE TABLE public.ducklake_file_column_stats (
    data_file_id bigint,
    table_id bigint,
    column_id bigint,
    column_size_bytes bigint,
    value_count bigint,
    null_count bigint,
    min_value character varying,
    max_value character varying,
    contains_nan boolean,
    extra_stats character varying
);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN data_file_id SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN table_id SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN column_id SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN column_size_bytes SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN value_count SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN null_count SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN min_value SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN max_value SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN contains_nan SET (pg_attver=40271520);
ALTER TABLE ONLY public.ducklake_file_column_stats ALTER COLUMN extra_stats SET (pg_attver=40271520);

CREATE TABLE public.ducklake_file_partition_value (
    data_file_id bigint,
    table_id bigint,
    partition_key_index bigint,
    partition_value character varying
);
ALTER TABLE ONLY public.ducklake_file_partition_value ALTER COLUMN data_file_id SET (pg_attver=40392288);
ALTER TABLE ONLY public.ducklake_file_partition_value ALTER COLUMN table_id SET (pg_attver=40392288);
ALTER TABLE ONLY public.ducklake_file_partition_value ALTER COLUMN partition_key_index SET (pg_attver=40392288);
ALTER TABLE ONLY public.ducklake_file_partition_value ALTER COLUMN partition_value SET (pg_attver=40392288);

CREATE TABLE public.ducklake_file_variant_stats (
    data_file_id bigint,
    table_id bigint,
    column_id bigint,
    variant_path character varying,
    shredded_type character varying,
    column_size_bytes bigint,
    value_count bigint,
    null_count bigint,
    min_value character varying,
    max_value character varying,
    contains_nan boolean,
    extra_stats character varying
);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN data_file_id SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN table_id SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN column_id SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN variant_path SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN shredded_type SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN column_size_bytes SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN value_count SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN null_count SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN min_value SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN max_value SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN contains_nan SET (pg_attver=40287976);
ALTER TABLE ONLY public.ducklake_file_variant_stats ALTER COLUMN extra_stats SET (pg_attver=40287976);

CREATE TABLE public.ducklake_files_scheduled_for_deletion (
    data_file_id bigint,
    path character varying,
    path_is_relative boolean,
    schedule_start timestamp with time zone
);
ALTER TABLE ONLY public.ducklake_files_scheduled_for_deletion ALTER COLUMN data_file_id SET (pg_attver=40406432);
ALTER TABLE ONLY public.ducklake_files_scheduled_for_deletion ALTER COLUMN path SET (pg_attver=40406432);
ALTER TABLE ONLY public.ducklake_files_scheduled_for_deletion ALTER COLUMN path_is_relative SET (pg_attver=40406432);
ALTER TABLE ONLY public.ducklake_files_scheduled_for_deletion ALTER COLUMN schedule_start SET (pg_attver=40406432);

CREATE TABLE public.ducklake_inlined_data_11_4 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    id integer,
    customer integer,
    amount numeric(12,2),
    _valid_from character varying,
    _valid_to character varying,
    _is_current boolean,
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN row_id SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN begin_snapshot SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN end_snapshot SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN id SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN customer SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN amount SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN _valid_from SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN _valid_to SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN _is_current SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN _row_id SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN _position SET (pg_attver=40863208);
ALTER TABLE ONLY public.ducklake_inlined_data_11_4 ALTER COLUMN _changed_at SET (pg_attver=40863208);

CREATE TABLE public.ducklake_inlined_data_14_5 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    page bytea,
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN row_id SET (pg_attver=40972144);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN begin_snapshot SET (pg_attver=40972144);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN end_snapshot SET (pg_attver=40972144);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN page SET (pg_attver=40972144);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN _row_id SET (pg_attver=40972144);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN _position SET (pg_attver=40972144);
ALTER TABLE ONLY public.ducklake_inlined_data_14_5 ALTER COLUMN _changed_at SET (pg_attver=40972144);

CREATE TABLE public.ducklake_inlined_data_17_6 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    id integer,
    name bytea,
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN row_id SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN begin_snapshot SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN end_snapshot SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN id SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN name SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN _row_id SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN _position SET (pg_attver=41092760);
ALTER TABLE ONLY public.ducklake_inlined_data_17_6 ALTER COLUMN _changed_at SET (pg_attver=41092760);

CREATE TABLE public.ducklake_inlined_data_20_7 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    name bytea,
    order_count bigint,
    total numeric(12,2),
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN row_id SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN begin_snapshot SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN end_snapshot SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN name SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN order_count SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN total SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN _row_id SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN _position SET (pg_attver=41492104);
ALTER TABLE ONLY public.ducklake_inlined_data_20_7 ALTER COLUMN _changed_at SET (pg_attver=41492104);

CREATE TABLE public.ducklake_inlined_data_23_8 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    id integer,
    size bytea,
    tags character varying,
    added character varying,
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN row_id SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN begin_snapshot SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN end_snapshot SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN id SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN size SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN tags SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN added SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN _row_id SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN _position SET (pg_attver=42181832);
ALTER TABLE ONLY public.ducklake_inlined_data_23_8 ALTER COLUMN _changed_at SET (pg_attver=42181832);

CREATE TABLE public.ducklake_inlined_data_2_1 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    id integer,
    name bytea,
    _deleted_at character varying,
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN row_id SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN begin_snapshot SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN end_snapshot SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN id SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN name SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN _deleted_at SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN _row_id SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN _position SET (pg_attver=40707336);
ALTER TABLE ONLY public.ducklake_inlined_data_2_1 ALTER COLUMN _changed_at SET (pg_attver=40707336);

CREATE TABLE public.ducklake_inlined_data_5_2 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    id integer,
    body bytea,
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN row_id SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN begin_snapshot SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN end_snapshot SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN id SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN body SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN _row_id SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN _position SET (pg_attver=40751832);
ALTER TABLE ONLY public.ducklake_inlined_data_5_2 ALTER COLUMN _changed_at SET (pg_attver=40751832);

CREATE TABLE public.ducklake_inlined_data_8_3 (
    row_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    id integer,
    customer integer,
    amount numeric(12,2),
    _row_id bytea,
    _position bytea,
    _changed_at character varying
);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN row_id SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN begin_snapshot SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN end_snapshot SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN id SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN customer SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN amount SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN _row_id SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN _position SET (pg_attver=40813064);
ALTER TABLE ONLY public.ducklake_inlined_data_8_3 ALTER COLUMN _changed_at SET (pg_attver=40813064);

CREATE TABLE public.ducklake_inlined_data_tables (
    table_id bigint,
    table_name character varying,
    schema_version bigint
);
ALTER TABLE ONLY public.ducklake_inlined_data_tables ALTER COLUMN table_id SET (pg_attver=40422368);
ALTER TABLE ONLY public.ducklake_inlined_data_tables ALTER COLUMN table_name SET (pg_attver=40422368);
ALTER TABLE ONLY public.ducklake_inlined_data_tables ALTER COLUMN schema_version SET (pg_attver=40422368);

CREATE TABLE public.ducklake_inlined_delete_11 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_11 ALTER COLUMN file_id SET (pg_attver=40886584);
ALTER TABLE ONLY public.ducklake_inlined_delete_11 ALTER COLUMN row_id SET (pg_attver=40886584);
ALTER TABLE ONLY public.ducklake_inlined_delete_11 ALTER COLUMN begin_snapshot SET (pg_attver=40886584);

CREATE TABLE public.ducklake_inlined_delete_14 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_14 ALTER COLUMN file_id SET (pg_attver=40992752);
ALTER TABLE ONLY public.ducklake_inlined_delete_14 ALTER COLUMN row_id SET (pg_attver=40992752);
ALTER TABLE ONLY public.ducklake_inlined_delete_14 ALTER COLUMN begin_snapshot SET (pg_attver=40992752);

CREATE TABLE public.ducklake_inlined_delete_17 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_17 ALTER COLUMN file_id SET (pg_attver=41114792);
ALTER TABLE ONLY public.ducklake_inlined_delete_17 ALTER COLUMN row_id SET (pg_attver=41114792);
ALTER TABLE ONLY public.ducklake_inlined_delete_17 ALTER COLUMN begin_snapshot SET (pg_attver=41114792);

CREATE TABLE public.ducklake_inlined_delete_2 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_2 ALTER COLUMN file_id SET (pg_attver=40733176);
ALTER TABLE ONLY public.ducklake_inlined_delete_2 ALTER COLUMN row_id SET (pg_attver=40733176);
ALTER TABLE ONLY public.ducklake_inlined_delete_2 ALTER COLUMN begin_snapshot SET (pg_attver=40733176);

CREATE TABLE public.ducklake_inlined_delete_20 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_20 ALTER COLUMN file_id SET (pg_attver=41513888);
ALTER TABLE ONLY public.ducklake_inlined_delete_20 ALTER COLUMN row_id SET (pg_attver=41513888);
ALTER TABLE ONLY public.ducklake_inlined_delete_20 ALTER COLUMN begin_snapshot SET (pg_attver=41513888);

CREATE TABLE public.ducklake_inlined_delete_23 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_23 ALTER COLUMN file_id SET (pg_attver=42204808);
ALTER TABLE ONLY public.ducklake_inlined_delete_23 ALTER COLUMN row_id SET (pg_attver=42204808);
ALTER TABLE ONLY public.ducklake_inlined_delete_23 ALTER COLUMN begin_snapshot SET (pg_attver=42204808);

CREATE TABLE public.ducklake_inlined_delete_5 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_5 ALTER COLUMN file_id SET (pg_attver=40773696);
ALTER TABLE ONLY public.ducklake_inlined_delete_5 ALTER COLUMN row_id SET (pg_attver=40773696);
ALTER TABLE ONLY public.ducklake_inlined_delete_5 ALTER COLUMN begin_snapshot SET (pg_attver=40773696);

CREATE TABLE public.ducklake_inlined_delete_8 (
    file_id bigint,
    row_id bigint,
    begin_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_inlined_delete_8 ALTER COLUMN file_id SET (pg_attver=40834728);
ALTER TABLE ONLY public.ducklake_inlined_delete_8 ALTER COLUMN row_id SET (pg_attver=40834728);
ALTER TABLE ONLY public.ducklake_inlined_delete_8 ALTER COLUMN begin_snapshot SET (pg_attver=40834728);

CREATE TABLE public.ducklake_macro (
    schema_id bigint,
    macro_id bigint,
    macro_name character varying,
    begin_snapshot bigint,
    end_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_macro ALTER COLUMN schema_id SET (pg_attver=40471976);
ALTER TABLE ONLY public.ducklake_macro ALTER COLUMN macro_id SET (pg_attver=40471976);
ALTER TABLE ONLY public.ducklake_macro ALTER COLUMN macro_name SET (pg_attver=40471976);
ALTER TABLE ONLY public.ducklake_macro ALTER COLUMN begin_snapshot SET (pg_attver=40471976);
ALTER TABLE ONLY public.ducklake_macro ALTER COLUMN end_snapshot SET (pg_attver=40471976);

CREATE TABLE public.ducklake_macro_impl (
    macro_id bigint,
    impl_id bigint,
    dialect character varying,
    sql character varying,
    type character varying
);
ALTER TABLE ONLY public.ducklake_macro_impl ALTER COLUMN macro_id SET (pg_attver=40486488);
ALTER TABLE ONLY public.ducklake_macro_impl ALTER COLUMN impl_id SET (pg_attver=40486488);
ALTER TABLE ONLY public.ducklake_macro_impl ALTER COLUMN dialect SET (pg_attver=40486488);
ALTER TABLE ONLY public.ducklake_macro_impl ALTER COLUMN sql SET (pg_attver=40486488);
ALTER TABLE ONLY public.ducklake_macro_impl ALTER COLUMN type SET (pg_attver=40486488);

CREATE TABLE public.ducklake_macro_parameters (
    macro_id bigint,
    impl_id bigint,
    column_id bigint,
    parameter_name character varying,
    parameter_type character varying,
    default_value character varying,
    default_value_type character varying
);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN macro_id SET (pg_attver=40500920);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN impl_id SET (pg_attver=40500920);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN column_id SET (pg_attver=40500920);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN parameter_name SET (pg_attver=40500920);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN parameter_type SET (pg_attver=40500920);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN default_value SET (pg_attver=40500920);
ALTER TABLE ONLY public.ducklake_macro_parameters ALTER COLUMN default_value_type SET (pg_attver=40500920);

CREATE TABLE public.ducklake_metadata (
    key character varying NOT NULL,
    value character varying NOT NULL,
    scope character varying,
    scope_id bigint
);
ALTER TABLE ONLY public.ducklake_metadata ALTER COLUMN key SET (pg_attver=40115432);
ALTER TABLE ONLY public.ducklake_metadata ALTER COLUMN value SET (pg_attver=40115432);
ALTER TABLE ONLY public.ducklake_metadata ALTER COLUMN scope SET (pg_attver=40115432);
ALTER TABLE ONLY public.ducklake_metadata ALTER COLUMN scope_id SET (pg_attver=40115432);

CREATE TABLE public.ducklake_name_mapping (
    mapping_id bigint,
    column_id bigint,
    source_name character varying,
    target_field_id bigint,
    parent_column bigint,
    is_partition boolean
);
ALTER TABLE ONLY public.ducklake_name_mapping ALTER COLUMN mapping_id SET (pg_attver=40450168);
ALTER TABLE ONLY public.ducklake_name_mapping ALTER COLUMN column_id SET (pg_attver=40450168);
ALTER TABLE ONLY public.ducklake_name_mapping ALTER COLUMN source_name SET (pg_attver=40450168);
ALTER TABLE ONLY public.ducklake_name_mapping ALTER COLUMN target_field_id SET (pg_attver=40450168);
ALTER TABLE ONLY public.ducklake_name_mapping ALTER COLUMN parent_column SET (pg_attver=40450168);
ALTER TABLE ONLY public.ducklake_name_mapping ALTER COLUMN is_partition SET (pg_attver=40450168);

CREATE TABLE public.ducklake_partition_column (
    partition_id bigint,
    table_id bigint,
    partition_key_index bigint,
    column_id bigint,
    transform character varying
);
ALTER TABLE ONLY public.ducklake_partition_column ALTER COLUMN partition_id SET (pg_attver=40377784);
ALTER TABLE ONLY public.ducklake_partition_column ALTER COLUMN table_id SET (pg_attver=40377784);
ALTER TABLE ONLY public.ducklake_partition_column ALTER COLUMN partition_key_index SET (pg_attver=40377784);
ALTER TABLE ONLY public.ducklake_partition_column ALTER COLUMN column_id SET (pg_attver=40377784);
ALTER TABLE ONLY public.ducklake_partition_column ALTER COLUMN transform SET (pg_attver=40377784);

CREATE TABLE public.ducklake_partition_info (
    partition_id bigint,
    table_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_partition_info ALTER COLUMN partition_id SET (pg_attver=40371424);
ALTER TABLE ONLY public.ducklake_partition_info ALTER COLUMN table_id SET (pg_attver=40371424);
ALTER TABLE ONLY public.ducklake_partition_info ALTER COLUMN begin_snapshot SET (pg_attver=40371424);
ALTER TABLE ONLY public.ducklake_partition_info ALTER COLUMN end_snapshot SET (pg_attver=40371424);

CREATE TABLE public.ducklake_schema (
    schema_id bigint NOT NULL,
    schema_uuid uuid,
    begin_snapshot bigint,
    end_snapshot bigint,
    schema_name character varying,
    path character varying,
    path_is_relative boolean
);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN schema_id SET (pg_attver=40166744);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN schema_uuid SET (pg_attver=40166744);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN begin_snapshot SET (pg_attver=40166744);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN end_snapshot SET (pg_attver=40166744);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN schema_name SET (pg_attver=40166744);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN path SET (pg_attver=40166744);
ALTER TABLE ONLY public.ducklake_schema ALTER COLUMN path_is_relative SET (pg_attver=40166744);

CREATE TABLE public.ducklake_schema_versions (
    begin_snapshot bigint,
    schema_version bigint,
    table_id bigint
);
ALTER TABLE ONLY public.ducklake_schema_versions ALTER COLUMN begin_snapshot SET (pg_attver=40465224);
ALTER TABLE ONLY public.ducklake_schema_versions ALTER COLUMN schema_version SET (pg_attver=40465224);
ALTER TABLE ONLY public.ducklake_schema_versions ALTER COLUMN table_id SET (pg_attver=40465224);

CREATE TABLE public.ducklake_snapshot (
    snapshot_id bigint NOT NULL,
    snapshot_time timestamp with time zone,
    schema_version bigint,
    next_catalog_id bigint,
    next_file_id bigint
);
ALTER TABLE ONLY public.ducklake_snapshot ALTER COLUMN snapshot_id SET (pg_attver=40131504);
ALTER TABLE ONLY public.ducklake_snapshot ALTER COLUMN snapshot_time SET (pg_attver=40131504);
ALTER TABLE ONLY public.ducklake_snapshot ALTER COLUMN schema_version SET (pg_attver=40131504);
ALTER TABLE ONLY public.ducklake_snapshot ALTER COLUMN next_catalog_id SET (pg_attver=40131504);
ALTER TABLE ONLY public.ducklake_snapshot ALTER COLUMN next_file_id SET (pg_attver=40131504);

CREATE TABLE public.ducklake_snapshot_changes (
    snapshot_id bigint NOT NULL,
    changes_made character varying,
    author character varying,
    commit_message character varying,
    commit_extra_info character varying
);
ALTER TABLE ONLY public.ducklake_snapshot_changes ALTER COLUMN snapshot_id SET (pg_attver=40142856);
ALTER TABLE ONLY public.ducklake_snapshot_changes ALTER COLUMN changes_made SET (pg_attver=40142856);
ALTER TABLE ONLY public.ducklake_snapshot_changes ALTER COLUMN author SET (pg_attver=40142856);
ALTER TABLE ONLY public.ducklake_snapshot_changes ALTER COLUMN commit_message SET (pg_attver=40142856);
ALTER TABLE ONLY public.ducklake_snapshot_changes ALTER COLUMN commit_extra_info SET (pg_attver=40142856);

CREATE TABLE public.ducklake_sort_expression (
    sort_id bigint,
    table_id bigint,
    sort_key_index bigint,
    expression character varying,
    dialect character varying,
    sort_direction character varying,
    null_order character varying
);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN sort_id SET (pg_attver=40526336);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN table_id SET (pg_attver=40526336);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN sort_key_index SET (pg_attver=40526336);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN expression SET (pg_attver=40526336);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN dialect SET (pg_attver=40526336);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN sort_direction SET (pg_attver=40526336);
ALTER TABLE ONLY public.ducklake_sort_expression ALTER COLUMN null_order SET (pg_attver=40526336);

CREATE TABLE public.ducklake_sort_info (
    sort_id bigint,
    table_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint
);
ALTER TABLE ONLY public.ducklake_sort_info ALTER COLUMN sort_id SET (pg_attver=40516248);
ALTER TABLE ONLY public.ducklake_sort_info ALTER COLUMN table_id SET (pg_attver=40516248);
ALTER TABLE ONLY public.ducklake_sort_info ALTER COLUMN begin_snapshot SET (pg_attver=40516248);
ALTER TABLE ONLY public.ducklake_sort_info ALTER COLUMN end_snapshot SET (pg_attver=40516248);

CREATE TABLE public.ducklake_table (
    table_id bigint,
    table_uuid uuid,
    begin_snapshot bigint,
    end_snapshot bigint,
    schema_id bigint,
    table_name character varying,
    path character varying,
    path_is_relative boolean
);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN table_id SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN table_uuid SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN begin_snapshot SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN end_snapshot SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN schema_id SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN table_name SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN path SET (pg_attver=40186576);
ALTER TABLE ONLY public.ducklake_table ALTER COLUMN path_is_relative SET (pg_attver=40186576);

CREATE TABLE public.ducklake_table_column_stats (
    table_id bigint,
    column_id bigint,
    contains_null boolean,
    contains_nan boolean,
    min_value character varying,
    max_value character varying,
    extra_stats character varying
);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN table_id SET (pg_attver=40356152);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN column_id SET (pg_attver=40356152);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN contains_null SET (pg_attver=40356152);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN contains_nan SET (pg_attver=40356152);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN min_value SET (pg_attver=40356152);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN max_value SET (pg_attver=40356152);
ALTER TABLE ONLY public.ducklake_table_column_stats ALTER COLUMN extra_stats SET (pg_attver=40356152);

CREATE TABLE public.ducklake_table_stats (
    table_id bigint,
    record_count bigint,
    next_row_id bigint,
    file_size_bytes bigint
);
ALTER TABLE ONLY public.ducklake_table_stats ALTER COLUMN table_id SET (pg_attver=40349808);
ALTER TABLE ONLY public.ducklake_table_stats ALTER COLUMN record_count SET (pg_attver=40349808);
ALTER TABLE ONLY public.ducklake_table_stats ALTER COLUMN next_row_id SET (pg_attver=40349808);
ALTER TABLE ONLY public.ducklake_table_stats ALTER COLUMN file_size_bytes SET (pg_attver=40349808);

CREATE TABLE public.ducklake_tag (
    object_id bigint,
    begin_snapshot bigint,
    end_snapshot bigint,
    key character varying,
    value character varying
);
ALTER TABLE ONLY public.ducklake_tag ALTER COLUMN object_id SET (pg_attver=40218256);
ALTER TABLE ONLY public.ducklake_tag ALTER COLUMN begin_snapshot SET (pg_attver=40218256);
ALTER TABLE ONLY public.ducklake_tag ALTER COLUMN end_snapshot SET (pg_attver=40218256);
ALTER TABLE ONLY public.ducklake_tag ALTER COLUMN key SET (pg_attver=40218256);
ALTER TABLE ONLY public.ducklake_tag ALTER COLUMN value SET (pg_attver=40218256);

CREATE TABLE public.ducklake_view (
    view_id bigint,
    view_uuid uuid,
    begin_snapshot bigint,
    end_snapshot bigint,
    schema_id bigint,
    view_name character varying,
    dialect character varying,
    sql character varying,
    column_aliases character varying
);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN view_id SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN view_uuid SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN begin_snapshot SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN end_snapshot SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN schema_id SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN view_name SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN dialect SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN sql SET (pg_attver=40202232);
ALTER TABLE ONLY public.ducklake_view ALTER COLUMN column_aliases SET (pg_attver=40202232);

CREATE SEQUENCE public.shoveler_attempts
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE public.shoveler_attempts_served
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE public.shoveler_foreign_commit (
    table_id bigint NOT NULL,
    snapshot_id bigint NOT NULL
);
ALTER TABLE ONLY public.shoveler_foreign_commit ALTER COLUMN table_id SET (pg_attver=40581672);
ALTER TABLE ONLY public.shoveler_foreign_commit ALTER COLUMN snapshot_id SET (pg_attver=40581672);

CREATE TABLE public.shoveler_reader (
    name text NOT NULL,
    snapshot_id bigint NOT NULL,
    seen_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY public.shoveler_reader ALTER COLUMN name SET (pg_attver=41302424);
ALTER TABLE ONLY public.shoveler_reader ALTER COLUMN snapshot_id SET (pg_attver=41302424);
ALTER TABLE ONLY public.shoveler_reader ALTER COLUMN seen_at SET (pg_attver=41302424);

CREATE TABLE public.shoveler_retired_table (
    table_name text NOT NULL,
    begin_snapshot bigint NOT NULL,
    end_snapshot bigint NOT NULL
);
ALTER TABLE ONLY public.shoveler_retired_table ALTER COLUMN table_name SET (pg_attver=40592832);
ALTER TABLE ONLY public.shoveler_retired_table ALTER COLUMN begin_snapshot SET (pg_attver=40592832);
ALTER TABLE ONLY public.shoveler_retired_table ALTER COLUMN end_snapshot SET (pg_attver=40592832);

CREATE TABLE public.shoveler_table (
    table_id bigint NOT NULL,
    name_key bigint NOT NULL,
    snapshot_id bigint DEFAULT 0 NOT NULL,
    stamp bigint DEFAULT 0 NOT NULL,
    reshaped_snapshot bigint DEFAULT 0 NOT NULL,
    inlined_rows bigint DEFAULT 0 NOT NULL,
    inlined_bytes bigint DEFAULT 0 NOT NULL,
    inlined_deletes bigint DEFAULT 0 NOT NULL,
    rows_since timestamp with time zone,
    deletes_since timestamp with time zone,
    new_files bigint DEFAULT 0 NOT NULL,
    file_rows bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN table_id SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN name_key SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN snapshot_id SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN stamp SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN reshaped_snapshot SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN inlined_rows SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN inlined_bytes SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN inlined_deletes SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN rows_since SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN deletes_since SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN new_files SET (pg_attver=40542696);
ALTER TABLE ONLY public.shoveler_table ALTER COLUMN file_rows SET (pg_attver=40542696);

CREATE TABLE public.totals (
    name text,
    order_count bigint,
    total numeric(12,2),
    _row_id bytea
);
ALTER TABLE ONLY public.totals ALTER COLUMN name SET (pg_attver=41269384);
ALTER TABLE ONLY public.totals ALTER COLUMN order_count SET (pg_attver=41270120);
ALTER TABLE ONLY public.totals ALTER COLUMN total SET (pg_attver=41270856);
ALTER TABLE ONLY public.totals ALTER COLUMN _row_id SET (pg_attver=41271616);

CREATE TABLE public.version_counts (
    id integer,
    version_count bigint,
    _row_id bytea
);
ALTER TABLE ONLY public.version_counts ALTER COLUMN id SET (pg_attver=41649520);
ALTER TABLE ONLY public.version_counts ALTER COLUMN version_count SET (pg_attver=41650248);
ALTER TABLE ONLY public.version_counts ALTER COLUMN _row_id SET (pg_attver=41650992);

CREATE TABLE shoveler.dead_letters (
    target text NOT NULL,
    wanted_name text NOT NULL,
    records bigint NOT NULL
);
ALTER TABLE ONLY shoveler.dead_letters ALTER COLUMN target SET (pg_attver=39998984);
ALTER TABLE ONLY shoveler.dead_letters ALTER COLUMN wanted_name SET (pg_attver=39998984);
ALTER TABLE ONLY shoveler.dead_letters ALTER COLUMN records SET (pg_attver=39998984);

CREATE TABLE shoveler.followed_tables (
    target text NOT NULL,
    table_schema text NOT NULL,
    table_name text NOT NULL,
    progress text NOT NULL,
    woken_by text
)
WITH (fillfactor='20');
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN target SET (pg_attver=39887576);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN table_schema SET (pg_attver=39887576);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN table_name SET (pg_attver=39887576);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN progress SET (pg_attver=39887576);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN woken_by SET (pg_attver=39887576);

CREATE TABLE shoveler.streams (
    id integer NOT NULL,
    table_schema text NOT NULL,
    table_name text NOT NULL,
    target text NOT NULL,
    connector text,
    query text NOT NULL,
    schedule_ms bigint NOT NULL,
    requested_mode text NOT NULL,
    status text NOT NULL,
    error text,
    has_table boolean DEFAULT false NOT NULL,
    loaded boolean DEFAULT false NOT NULL,
    build text,
    compiled text,
    refreshed_at timestamp with time zone,
    publish boolean DEFAULT false NOT NULL,
    published_build text,
    published_layout text
)
WITH (fillfactor='20');
ALTER TABLE ONLY shoveler.streams ALTER COLUMN id SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN table_schema SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN table_name SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN target SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN connector SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN query SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN schedule_ms SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN requested_mode SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN status SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN error SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN has_table SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN loaded SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN build SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN compiled SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN refreshed_at SET (pg_attver=39692936);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN publish SET (pg_attver=39861232);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN published_build SET (pg_attver=39863824);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN published_layout SET (pg_attver=39864568);

CREATE VIEW shoveler.dependencies AS
 SELECT s.table_schema,
    s.table_name,
    i.source_schema,
    i.source_table,
    regexp_replace(i.source_target, '^feed:'::text, ''::text) AS source_target,
        CASE
            WHEN (i.source_target = 'stream'::text) THEN 'trigger'::text
            WHEN (i.source_target ~ '^feed:'::text) THEN ('change feed'::text || COALESCE(((' ('::text || f.woken_by) || ')'::text), ''::text))
            ELSE 'sink'::text
        END AS captured_by,
    ARRAY( SELECT (c.value ->> 'name'::text)
           FROM jsonb_array_elements((input.value #> '{table,columns}'::text[])) c(value)
          WHERE ((input.value -> 'used'::text) @> (c.value -> 'id'::text))) AS columns
   FROM (((shoveler.streams s
     CROSS JOIN LATERAL jsonb_array_elements(((s.compiled)::jsonb -> 'inputs'::text)) input(value))
     CROSS JOIN LATERAL ( SELECT (input.value #>> '{table,name,schema}'::text[]) AS "?column?",
            (input.value #>> '{table,name,name}'::text[]) AS "?column?",
            (input.value #>> '{table,target}'::text[]) AS "?column?") i(source_schema, source_table, source_target))
     LEFT JOIN shoveler.followed_tables f ON (((('feed:'::text || f.target) = i.source_target) AND (f.table_schema = i.source_schema) AND (f.table_name = i.source_table))));

CREATE TABLE shoveler.foreign_writes (
    target text NOT NULL,
    table_id bigint NOT NULL,
    snapshot_id bigint NOT NULL
);
ALTER TABLE ONLY shoveler.foreign_writes ALTER COLUMN target SET (pg_attver=39910768);
ALTER TABLE ONLY shoveler.foreign_writes ALTER COLUMN table_id SET (pg_attver=39910768);
ALTER TABLE ONLY shoveler.foreign_writes ALTER COLUMN snapshot_id SET (pg_attver=39910768);

CREATE TABLE shoveler.format (
    version integer NOT NULL
);
ALTER TABLE ONLY shoveler.format ALTER COLUMN version SET (pg_attver=39472192);

CREATE TABLE shoveler.handovers (
    table_id integer NOT NULL,
    handover bytea NOT NULL,
    old_row text
);
ALTER TABLE ONLY shoveler.handovers ALTER COLUMN table_id SET (pg_attver=39600768);
ALTER TABLE ONLY shoveler.handovers ALTER COLUMN handover SET (pg_attver=39600768);
ALTER TABLE ONLY shoveler.handovers ALTER COLUMN old_row SET (pg_attver=39600768);

CREATE TABLE shoveler.history_ends (
    table_id integer NOT NULL,
    probe bytea NOT NULL,
    "position" bytea NOT NULL,
    ended_at bigint NOT NULL
);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN table_id SET (pg_attver=39647552);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN probe SET (pg_attver=39647552);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN "position" SET (pg_attver=39647552);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN ended_at SET (pg_attver=39647552);

CREATE TABLE shoveler.offsets (
    connector text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    owner uuid,
    next_offset bigint,
    memo text,
    waived_below bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='30');
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN connector SET (pg_attver=39478400);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN topic SET (pg_attver=39478400);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN partition SET (pg_attver=39478400);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN owner SET (pg_attver=39478400);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN next_offset SET (pg_attver=39478400);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN memo SET (pg_attver=39478400);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN waived_below SET (pg_attver=39959944);

CREATE TABLE shoveler.stream_refreshes (
    stream_id integer NOT NULL,
    slot integer NOT NULL,
    started_at timestamp with time zone NOT NULL,
    mode text NOT NULL,
    rows_in bigint NOT NULL,
    rows_out bigint NOT NULL,
    duration interval NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN stream_id SET (pg_attver=39740648);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN slot SET (pg_attver=39740648);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN started_at SET (pg_attver=39740648);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN mode SET (pg_attver=39740648);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN rows_in SET (pg_attver=39740648);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN rows_out SET (pg_attver=39740648);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN duration SET (pg_attver=39740648);

CREATE VIEW shoveler.refresh_history AS
 SELECT s.table_schema,
    s.table_name,
    r.started_at,
    r.mode,
    r.rows_in AS delta_rows_in,
    r.rows_out AS delta_rows_out,
    round((EXTRACT(epoch FROM r.duration) * (1000)::numeric), 3) AS duration_ms
   FROM (shoveler.stream_refreshes r
     JOIN shoveler.streams s ON ((s.id = r.stream_id)));

CREATE TABLE shoveler.stops (
    connector text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    target text NOT NULL,
    wanted_name text NOT NULL,
    table_name text NOT NULL,
    last_offset bigint NOT NULL,
    kind text NOT NULL,
    parked boolean NOT NULL,
    reason text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN connector SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN topic SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN partition SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN target SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN wanted_name SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN table_name SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN last_offset SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN kind SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN parked SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN reason SET (pg_attver=39965712);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN since SET (pg_attver=39965712);

CREATE SEQUENCE shoveler.stream_builds
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE VIEW shoveler.stream_tables AS
 SELECT table_schema,
    table_name,
    status,
    error,
        CASE schedule_ms
            WHEN 0 THEN 'immediate'::text
            ELSE (((schedule_ms)::double precision * '00:00:00.001'::interval))::text
        END AS schedule,
    requested_mode,
        CASE
            WHEN (((compiled)::json ->> 'fullReason'::text) IS NOT NULL) THEN 'FULL'::text
            WHEN (compiled IS NOT NULL) THEN 'DIFFERENTIAL'::text
            ELSE NULL::text
        END AS refresh_mode,
    ((compiled)::json ->> 'fullReason'::text) AS full_reason,
    refreshed_at,
    connector,
    build AS state_schema,
    query,
    publish AS published
   FROM shoveler.streams;

CREATE TABLE shoveler.stream_version (
    version uuid NOT NULL
);
ALTER TABLE ONLY shoveler.stream_version ALTER COLUMN version SET (pg_attver=39771304);

ALTER TABLE shoveler.streams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shoveler.streams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE shoveler.table_progress (
    table_id integer NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    progress text NOT NULL
)
WITH (fillfactor='30');
ALTER TABLE ONLY shoveler.table_progress ALTER COLUMN table_id SET (pg_attver=39551080);
ALTER TABLE ONLY shoveler.table_progress ALTER COLUMN version SET (pg_attver=39551080);
ALTER TABLE ONLY shoveler.table_progress ALTER COLUMN progress SET (pg_attver=39551080);

CREATE TABLE shoveler.table_states (
    id integer NOT NULL,
    target text NOT NULL,
    wanted_name text,
    folded_name text NOT NULL,
    table_schema text NOT NULL,
    table_name text NOT NULL,
    origin text NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    definition text,
    history_of integer
);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN id SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN target SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN wanted_name SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN folded_name SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN table_schema SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN table_name SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN origin SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN version SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN definition SET (pg_attver=39505712);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN history_of SET (pg_attver=39505712);

ALTER TABLE shoveler.table_states ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shoveler.table_states_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE shoveler.waiting_changes (
    table_id integer NOT NULL,
    probe bytea NOT NULL,
    "position" bytea NOT NULL,
    awaits bytea,
    change text NOT NULL
);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN table_id SET (pg_attver=39620504);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN probe SET (pg_attver=39620504);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN "position" SET (pg_attver=39620504);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN awaits SET (pg_attver=39620504);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN change SET (pg_attver=39620504);

CREATE TABLE shoveler.watermarks (
    origin text NOT NULL,
    connector text NOT NULL,
    source_time timestamp with time zone NOT NULL,
    target text NOT NULL,
    topics text[] NOT NULL,
    partitions integer[] NOT NULL,
    offsets bigint[] NOT NULL
);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN origin SET (pg_attver=40020272);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN connector SET (pg_attver=40020272);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN source_time SET (pg_attver=40020272);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN target SET (pg_attver=40020272);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN topics SET (pg_attver=40020272);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN partitions SET (pg_attver=40020272);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN offsets SET (pg_attver=40020272);

CREATE VIEW shoveler.watermark_states AS
 SELECT origin,
    connector,
    source_time,
    target,
    (NOT (EXISTS ( SELECT
           FROM UNNEST(w.topics, w.partitions, w.offsets) e(topic, partition, last_offset)
          WHERE (e.last_offset >= COALESCE(( SELECT o.next_offset
                   FROM shoveler.offsets o
                  WHERE ((o.connector = w.connector) AND (o.topic = e.topic) AND (o.partition = e.partition))), (0)::bigint))))) AS reached
   FROM shoveler.watermarks w;

CREATE VIEW shoveler.tables AS
 SELECT s.target,
    s.table_schema,
    s.table_name,
    ((s.origin)::json ->> 'server'::text) AS source_server,
    ((s.origin)::json ->> 'database'::text) AS source_database,
    ((s.origin)::json ->> 'schema'::text) AS source_schema,
    ((s.origin)::json ->> 'table'::text) AS source_table,
        CASE
            WHEN stop.parked THEN 'parked'::text
            WHEN (NOT stop.parked) THEN 'stopped'::text
            WHEN ((p.progress ->> 'stale'::text) IS NOT NULL) THEN 'needs resync'::text
            WHEN ((p.progress ->> 'copying'::text))::boolean THEN 'copying'::text
            ELSE 'streaming'::text
        END AS state,
    COALESCE(stop.reason, (p.progress ->> 'stale'::text)) AS reason,
    (e.epoch + ((((p.progress ->> 'changedAt'::text))::bigint)::double precision * '00:00:00.000001'::interval)) AS last_changed_at,
    ( SELECT count(*) AS count
           FROM shoveler.waiting_changes w
          WHERE (w.table_id = s.id)) AS waiting_changes,
    ( SELECT max(w.source_time) AS max
           FROM shoveler.watermark_states w
          WHERE (((w.origin = s.origin) AND (w.target = s.target)) AND w.reached AND ((p.progress ->> 'stale'::text) IS NULL) AND (w.source_time > (e.epoch + ((COALESCE(((p.progress #>> '{resync,time}'::text[]))::bigint, (0)::bigint))::double precision * '00:00:00.000001'::interval))))) AS complete_through,
    COALESCE(((p.progress #>> '{activity,copiedRows}'::text[]))::bigint, (0)::bigint) AS copied_rows
   FROM (((shoveler.table_states s
     JOIN ( SELECT table_progress.table_id,
            (table_progress.progress)::jsonb AS progress
           FROM shoveler.table_progress
         OFFSET 0) p ON ((p.table_id = s.id)))
     CROSS JOIN ( VALUES ('2000-01-01 00:00:00+00'::timestamp with time zone)) e(epoch))
     LEFT JOIN LATERAL ( SELECT t.parked,
            t.reason
           FROM shoveler.stops t
          WHERE ((t.target = s.target) AND (t.wanted_name = s.wanted_name))
          ORDER BY t.parked, t.since
         LIMIT 1) stop ON (true));

CREATE TABLE shoveler.tombstones (
    table_id integer NOT NULL,
    probe bytea NOT NULL,
    "position" bytea NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN table_id SET (pg_attver=39577680);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN probe SET (pg_attver=39577680);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN "position" SET (pg_attver=39577680);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN written_at SET (pg_attver=39577680);

CREATE TABLE shoveler.unpublished (
    stream_id integer NOT NULL,
    row_id bytea NOT NULL
);
ALTER TABLE ONLY shoveler.unpublished ALTER COLUMN stream_id SET (pg_attver=39868328);
ALTER TABLE ONLY shoveler.unpublished ALTER COLUMN row_id SET (pg_attver=39868328);

CREATE TABLE shoveler_stream_4."bag$2" (
    k0 bigint,
    h bigint,
    c7 integer,
    c8 text,
    w bigint,
    CONSTRAINT "bag$2_w_check" CHECK ((w > 0))
)
WITH (fillfactor='90');
ALTER TABLE ONLY shoveler_stream_4."bag$2" ALTER COLUMN k0 SET (pg_attver=41161424);
ALTER TABLE ONLY shoveler_stream_4."bag$2" ALTER COLUMN h SET (pg_attver=41161424);
ALTER TABLE ONLY shoveler_stream_4."bag$2" ALTER COLUMN c7 SET (pg_attver=41161424);
ALTER TABLE ONLY shoveler_stream_4."bag$2" ALTER COLUMN c8 SET (pg_attver=41161424);
ALTER TABLE ONLY shoveler_stream_4."bag$2" ALTER COLUMN w SET (pg_attver=41161424);

CREATE TABLE shoveler_stream_4.customers (
    id integer NOT NULL,
    name text,
    _deleted_at timestamp with time zone
);
ALTER TABLE ONLY shoveler_stream_4.customers ALTER COLUMN id SET (pg_attver=40897960);
ALTER TABLE ONLY shoveler_stream_4.customers ALTER COLUMN name SET (pg_attver=40897960);
ALTER TABLE ONLY shoveler_stream_4.customers ALTER COLUMN _deleted_at SET (pg_attver=40897960);

CREATE TABLE shoveler_stream_4."groups$4" (
    k bigint,
    c11 integer,
    c18 bigint,
    c19 numeric,
    c20 bigint,
    c21 bigint,
    n bigint,
    CONSTRAINT "groups$4_n_check" CHECK ((n >= 0))
)
WITH (fillfactor='90');
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN k SET (pg_attver=41188960);
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN c11 SET (pg_attver=41188960);
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN c18 SET (pg_attver=41188960);
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN c19 SET (pg_attver=41188960);
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN c20 SET (pg_attver=41188960);
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN c21 SET (pg_attver=41188960);
ALTER TABLE ONLY shoveler_stream_4."groups$4" ALTER COLUMN n SET (pg_attver=41188960);

CREATE TABLE shoveler_stream_4."groups$6" (
    k bigint,
    c8 text,
    c13 bigint,
    c14 numeric,
    c15 bigint,
    c16 bigint,
    n bigint,
    CONSTRAINT "groups$6_n_check" CHECK ((n >= 0))
)
WITH (fillfactor='90');
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN k SET (pg_attver=41213736);
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN c8 SET (pg_attver=41213736);
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN c13 SET (pg_attver=41213736);
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN c14 SET (pg_attver=41213736);
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN c15 SET (pg_attver=41213736);
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN c16 SET (pg_attver=41213736);
ALTER TABLE ONLY shoveler_stream_4."groups$6" ALTER COLUMN n SET (pg_attver=41213736);

CREATE TABLE shoveler_stream_4.orders (
    id integer NOT NULL,
    customer integer,
    amount numeric(12,2)
);
ALTER TABLE ONLY shoveler_stream_4.orders ALTER COLUMN id SET (pg_attver=40916312);
ALTER TABLE ONLY shoveler_stream_4.orders ALTER COLUMN customer SET (pg_attver=40916312);
ALTER TABLE ONLY shoveler_stream_4.orders ALTER COLUMN amount SET (pg_attver=40916312);

CREATE VIEW shoveler_stream_4."query$" AS
 SELECT name,
    order_count,
    total
   FROM ( SELECT c.name,
            count(o.id) AS order_count,
            (sum(o.amount))::numeric(12,2) AS total
           FROM (shoveler_stream_4.customers c
             LEFT JOIN shoveler_stream_4.orders o ON ((o.customer = c.id)))
          GROUP BY c.name) query;

CREATE TABLE shoveler_stream_4."queue$1" (
    batch shoveler_stream_4."change$1"[]
);
ALTER TABLE ONLY shoveler_stream_4."queue$1" ALTER COLUMN batch SET STORAGE EXTERNAL;
ALTER TABLE ONLY shoveler_stream_4."queue$1" ALTER COLUMN batch SET (pg_attver=41126584);

CREATE TABLE shoveler_stream_4."queue$2" (
    batch shoveler_stream_4."change$2"[]
);
ALTER TABLE ONLY shoveler_stream_4."queue$2" ALTER COLUMN batch SET STORAGE EXTERNAL;
ALTER TABLE ONLY shoveler_stream_4."queue$2" ALTER COLUMN batch SET (pg_attver=41144352);

CREATE SEQUENCE shoveler_stream_4."slot$"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 1000
    CACHE 1
    CYCLE;

CREATE TABLE shoveler_stream_5."groups$1" (
    k bigint,
    c10 integer,
    c19 bigint,
    n bigint,
    CONSTRAINT "groups$1_n_check" CHECK ((n >= 0))
)
WITH (fillfactor='90');
ALTER TABLE ONLY shoveler_stream_5."groups$1" ALTER COLUMN k SET (pg_attver=41609072);
ALTER TABLE ONLY shoveler_stream_5."groups$1" ALTER COLUMN c10 SET (pg_attver=41609072);
ALTER TABLE ONLY shoveler_stream_5."groups$1" ALTER COLUMN c19 SET (pg_attver=41609072);
ALTER TABLE ONLY shoveler_stream_5."groups$1" ALTER COLUMN n SET (pg_attver=41609072);

CREATE TABLE shoveler_stream_5.orders_history (
    id integer,
    customer integer,
    amount numeric(12,2),
    _valid_from timestamp with time zone,
    _valid_to timestamp with time zone,
    _is_current boolean,
    _row_id_ bytea,
    _position_ bytea,
    _changed_at_ timestamp with time zone
);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN id SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN customer SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN amount SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN _valid_from SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN _valid_to SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN _is_current SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN _row_id_ SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN _position_ SET (pg_attver=41540368);
ALTER TABLE ONLY shoveler_stream_5.orders_history ALTER COLUMN _changed_at_ SET (pg_attver=41540368);

CREATE VIEW shoveler_stream_5."query$" AS
 SELECT id,
    version_count
   FROM ( SELECT orders_history.id,
            count(*) AS version_count
           FROM shoveler_stream_5.orders_history
          GROUP BY orders_history.id) query;

CREATE TABLE shoveler_stream_5."queue$1" (
    batch shoveler_stream_5."change$1"[]
);
ALTER TABLE ONLY shoveler_stream_5."queue$1" ALTER COLUMN batch SET STORAGE EXTERNAL;
ALTER TABLE ONLY shoveler_stream_5."queue$1" ALTER COLUMN batch SET (pg_attver=41595224);

CREATE SEQUENCE shoveler_stream_5."slot$"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 1000
    CACHE 1
    CYCLE;

INSERT INTO public.ducklake_column VALUES
	(1, 1, NULL, 2, 1, 'id', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 1, NULL, 2, 2, 'name', 'varchar', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 1, NULL, 2, 3, '_deleted_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 1, NULL, 2, 4, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(5, 1, NULL, 2, 5, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(6, 1, NULL, 2, 6, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 3, NULL, 5, 1, 'id', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 3, NULL, 5, 2, 'body', 'varchar', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 3, NULL, 5, 3, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 3, NULL, 5, 4, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(5, 3, NULL, 5, 5, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 5, NULL, 8, 1, 'id', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 5, NULL, 8, 2, 'customer', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 5, NULL, 8, 3, 'amount', 'decimal(12,2)', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 5, NULL, 8, 4, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(5, 5, NULL, 8, 5, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(6, 5, NULL, 8, 6, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 6, NULL, 11, 1, 'id', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 6, NULL, 11, 2, 'customer', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 6, NULL, 11, 3, 'amount', 'decimal(12,2)', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 6, NULL, 11, 4, '_valid_from', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(5, 6, NULL, 11, 5, '_valid_to', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(6, 6, NULL, 11, 6, '_is_current', 'boolean', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(7, 6, NULL, 11, 7, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(8, 6, NULL, 11, 8, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(9, 6, NULL, 11, 9, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 8, NULL, 14, 1, 'page', 'varchar', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 8, NULL, 14, 2, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 8, NULL, 14, 3, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 8, NULL, 14, 4, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 10, NULL, 17, 1, 'id', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 10, NULL, 17, 2, 'name', 'varchar', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 10, NULL, 17, 3, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 10, NULL, 17, 4, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(5, 10, NULL, 17, 5, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 12, NULL, 20, 1, 'name', 'varchar', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 12, NULL, 20, 2, 'order_count', 'int64', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 12, NULL, 20, 3, 'total', 'decimal(12,2)', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 12, NULL, 20, 4, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(5, 12, NULL, 20, 5, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(6, 12, NULL, 20, 6, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(1, 31, NULL, 23, 1, 'id', 'int32', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(2, 31, NULL, 23, 2, 'size', 'varchar', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(3, 31, NULL, 23, 3, 'tags', 'list', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(4, 31, NULL, 23, 4, 'element', 'varchar', NULL, 'NULL', true, 3, 'literal', 'duckdb'),
	(5, 31, NULL, 23, 5, 'added', 'date', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(6, 31, NULL, 23, 6, '_row_id', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(7, 31, NULL, 23, 7, '_position', 'blob', NULL, 'NULL', true, NULL, 'literal', 'duckdb'),
	(8, 31, NULL, 23, 8, '_changed_at', 'timestamptz', NULL, 'NULL', true, NULL, 'literal', 'duckdb');

INSERT INTO public.ducklake_data_file VALUES
	(13, 5, 4, NULL, NULL, 'ducklake-b910f193c2769161-469425ae-f630-4fa3-8539-9d8a68651f56.parquet', true, 'parquet', 2, 2407, 1892, NULL, NULL, NULL, NULL, 4),
	(14, 11, 7, NULL, NULL, 'ducklake-857fad3f4af42d81-9204723e-fd85-422a-af99-729aa9c49db1.parquet', true, 'parquet', 3, 1724, 1256, NULL, NULL, NULL, NULL, 7),
	(15, 8, 7, NULL, NULL, 'ducklake-b6c0606cca3eba81-f96dedf9-ee91-405b-84d9-1aa75e7b53bf.parquet', true, 'parquet', 3, 1362, 996, NULL, NULL, NULL, NULL, 7),
	(16, 2, 2, NULL, NULL, 'ducklake-b23e166854ccfb0a-7195bbe6-8d42-43b3-ab64-ff5bb4c4d62a.parquet', true, 'parquet', 3, 1311, 947, NULL, NULL, NULL, NULL, 2),
	(17, 14, 9, NULL, NULL, 'ducklake-b8dcc2bd2940b99f-c0c455b1-b8ed-4e69-9026-209700837228.parquet', true, 'parquet', 3, 1350, 989, NULL, NULL, NULL, NULL, 9),
	(18, 17, 11, NULL, NULL, 'ducklake-b4ef167e8cf6943a-bdf590d6-03a0-4f64-b626-33f479e332f6.parquet', true, 'parquet', 1, 1142, 881, NULL, NULL, NULL, NULL, 11),
	(19, 20, 13, NULL, NULL, 'ducklake-9792150135a7ef63-170e959e-801b-4301-83b3-c1b5f0f56079.parquet', true, 'parquet', 3, 1536, 1102, NULL, NULL, NULL, NULL, 13),
	(21, 11, 21, NULL, NULL, 'ducklake-857fad3f4af42d81-9f088fe6-57e1-4860-99b4-e704d3fec4eb.parquet', true, 'parquet', 2, 1853, 1348, NULL, NULL, NULL, NULL, 21),
	(23, 8, 21, NULL, NULL, 'ducklake-b6c0606cca3eba81-4a3e4ee5-809d-4068-85a6-7e408e4ba6a2.parquet', true, 'parquet', 1, 1280, 993, NULL, NULL, NULL, NULL, 21),
	(25, 2, 21, NULL, NULL, 'ducklake-b23e166854ccfb0a-d6b12e52-afa3-47ce-a47a-b827ef9874cb.parquet', true, 'parquet', 1, 1279, 984, NULL, NULL, NULL, NULL, 21),
	(27, 20, 21, 30, NULL, 'ducklake-9792150135a7ef63-94427d62-22fd-45ea-8324-30f9de2870f0.parquet', true, 'parquet', 1, 1409, 1101, NULL, NULL, NULL, NULL, 21);

INSERT INTO public.ducklake_delete_file VALUES
	(22, 11, 21, NULL, 14, 'ducklake-857fad3f4af42d81-de94bccd-94fd-481c-a8d0-4ab01d072935-delete.parquet', true, 'parquet', 1, 1060, 832, NULL, 21),
	(24, 8, 21, NULL, 15, 'ducklake-b6c0606cca3eba81-0ebae2ce-3745-4ca3-95aa-45e9cf673f17-delete.parquet', true, 'parquet', 1, 1020, 800, NULL, 21),
	(26, 2, 21, NULL, 16, 'ducklake-b23e166854ccfb0a-182a0252-d168-4619-bfe6-3be42f06b7a8-delete.parquet', true, 'parquet', 1, 1035, 812, NULL, 21),
	(28, 20, 21, NULL, 19, 'ducklake-9792150135a7ef63-25eb47e3-32af-473c-be8a-8e92aa786eaa-delete.parquet', true, 'parquet', 1, 1020, 800, NULL, 21);

INSERT INTO public.ducklake_file_column_stats VALUES
	(13, 5, 1, 39, 2, 0, '1', '2', NULL, NULL),
	(13, 5, 2, 239, 2, 0, 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', 'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbc', NULL, NULL),
	(13, 5, 3, 42, 2, 0, '01138102', '01138104', NULL, NULL),
	(13, 5, 4, 59, 2, 0, '0006B42E0B1001000000000001BC73900000000000000003', '0006B42E0B1001000000000001BC73900000000000000004', NULL, NULL),
	(13, 5, 5, 46, 2, 0, '2027-01-10 01:36:58.067257+00', '2027-01-10 01:36:58.067257+00', NULL, NULL),
	(14, 11, 1, 39, 3, 0, '1', '3', NULL, NULL),
	(14, 11, 2, 40, 3, 0, '1', '2', NULL, NULL),
	(14, 11, 3, 41, 3, 0, '10.00', '30.00', NULL, NULL),
	(14, 11, 4, 46, 3, 0, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.159044+00', NULL, NULL),
	(14, 11, 5, 30, 0, 3, NULL, NULL, NULL, NULL),
	(14, 11, 6, 26, 3, 0, '1', '1', NULL, NULL),
	(14, 11, 7, 46, 3, 0, '01138102', '01138106', NULL, NULL),
	(14, 11, 8, 64, 3, 0, '0006B42E0B1001000000000001BC74C00000000000000003', '0006B42E0B1001000000000001BC74C00000000000000005', NULL, NULL),
	(14, 11, 9, 46, 3, 0, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.159044+00', NULL, NULL),
	(15, 8, 1, 39, 3, 0, '1', '3', NULL, NULL),
	(15, 8, 2, 40, 3, 0, '1', '2', NULL, NULL),
	(15, 8, 3, 41, 3, 0, '10.00', '30.00', NULL, NULL),
	(15, 8, 4, 46, 3, 0, '01138102', '01138106', NULL, NULL),
	(15, 8, 5, 64, 3, 0, '0006B42E0B1001000000000001BC74C00000000000000003', '0006B42E0B1001000000000001BC74C00000000000000005', NULL, NULL),
	(15, 8, 6, 46, 3, 0, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.159044+00', NULL, NULL),
	(16, 2, 1, 39, 3, 0, '1', '3', NULL, NULL),
	(16, 2, 2, 49, 3, 0, 'Ada', 'Cy', NULL, NULL),
	(16, 2, 3, 30, 0, 3, NULL, NULL, NULL, NULL),
	(16, 2, 4, 46, 3, 0, '01138102', '01138106', NULL, NULL),
	(16, 2, 5, 64, 3, 0, '0006B42E0B1001000000000001BC72600000000000000003', '0006B42E0B1001000000000001BC72600000000000000005', NULL, NULL),
	(16, 2, 6, 46, 3, 0, '2027-01-10 01:36:57.94133+00', '2027-01-10 01:36:57.94133+00', NULL, NULL),
	(17, 14, 1, 46, 3, 0, 'cart', 'home', NULL, NULL),
	(17, 14, 2, 115, 3, 0, '025E378E488589AC7EBF2F6719CEA87ABA0006B42E0B1001000000000001BC755800000000000000030000000000000000', '02DD5BD53CDF3A369430DC11BEFAA402A70006B42E0B1001000000000001BC755800000000000000050000000000000002', NULL, NULL),
	(17, 14, 3, 64, 3, 0, '0006B42E0B1001000000000001BC75580000000000000003', '0006B42E0B1001000000000001BC75580000000000000005', NULL, NULL),
	(17, 14, 4, 46, 3, 0, '2027-01-10 01:36:58.212918+00', '2027-01-10 01:36:58.212918+00', NULL, NULL),
	(18, 17, 1, 30, 1, 0, '2', '2', NULL, NULL),
	(18, 17, 2, 35, 1, 0, 'south', 'south', NULL, NULL),
	(18, 17, 3, 34, 1, 0, '01138104', '01138104', NULL, NULL),
	(18, 17, 4, 53, 1, 0, '0006B42E0B1001000000000001BC76880000000000000004', '0006B42E0B1001000000000001BC76880000000000000004', NULL, NULL),
	(18, 17, 5, 37, 1, 0, '2027-01-10 01:36:58.302153+00', '2027-01-10 01:36:58.302153+00', NULL, NULL),
	(19, 20, 1, 49, 3, 0, 'Ada', 'Cy', NULL, NULL),
	(19, 20, 2, 39, 3, 0, '0', '2', NULL, NULL),
	(19, 20, 3, 45, 2, 1, '30.00', '30.00', NULL, NULL),
	(19, 20, 4, 119, 3, 0, '01204164610062C24DC25B375289F5E6600FC3C348FD00000001', '0120437900EC6F136928F31B47A9E0B3BB0720FD1200000001', NULL, NULL),
	(19, 20, 5, 46, 3, 0, '0000000000000000000307ABFEE067ED0000000000000000', '0000000000000000000307ABFEE067ED0000000000000000', NULL, NULL),
	(19, 20, 6, 46, 3, 0, '2027-01-10 01:37:07.053549+00', '2027-01-10 01:37:07.053549+00', NULL, NULL),
	(21, 11, 1, 39, 2, 0, '2', '2', NULL, NULL),
	(21, 11, 2, 39, 2, 0, '1', '1', NULL, NULL),
	(21, 11, 3, 41, 2, 0, '20.00', '21.00', NULL, NULL),
	(21, 11, 4, 48, 2, 0, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.33028+00', NULL, NULL),
	(21, 11, 5, 42, 1, 1, '2027-01-10 01:36:58.33028+00', '2027-01-10 01:36:58.33028+00', NULL, NULL),
	(21, 11, 6, 26, 2, 0, '0', '1', NULL, NULL),
	(21, 11, 7, 64, 2, 0, '01138104', '011381040006B42E0B1001000000000001BC74C00000000000000004', NULL, NULL),
	(21, 11, 8, 68, 2, 0, '0006B42E0B1001000000000001BC74C00000000000000004', '0006B42E0B1001000000000001BC77080000000000000002', NULL, NULL),
	(21, 11, 9, 48, 2, 0, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.33028+00', NULL, NULL),
	(23, 8, 1, 30, 1, 0, '2', '2', NULL, NULL),
	(23, 8, 2, 30, 1, 0, '1', '1', NULL, NULL),
	(23, 8, 3, 31, 1, 0, '21.00', '21.00', NULL, NULL),
	(23, 8, 4, 34, 1, 0, '01138104', '01138104', NULL, NULL),
	(23, 8, 5, 53, 1, 0, '0006B42E0B1001000000000001BC77080000000000000002', '0006B42E0B1001000000000001BC77080000000000000002', NULL, NULL),
	(23, 8, 6, 37, 1, 0, '2027-01-10 01:36:58.33028+00', '2027-01-10 01:36:58.33028+00', NULL, NULL),
	(25, 2, 1, 30, 1, 0, '3', '3', NULL, NULL),
	(25, 2, 2, 32, 1, 0, 'Cy', 'Cy', NULL, NULL),
	(25, 2, 3, 37, 1, 0, '2027-01-10 01:36:58.339155+00', '2027-01-10 01:36:58.339155+00', NULL, NULL),
	(25, 2, 4, 34, 1, 0, '01138106', '01138106', NULL, NULL),
	(25, 2, 5, 53, 1, 0, '0006B42E0B1001000000000001BC77780000000000000002', '0006B42E0B1001000000000001BC77780000000000000002', NULL, NULL),
	(25, 2, 6, 37, 1, 0, '2027-01-10 01:36:58.339155+00', '2027-01-10 01:36:58.339155+00', NULL, NULL),
	(27, 20, 1, 33, 1, 0, 'Ada', 'Ada', NULL, NULL),
	(27, 20, 2, 30, 1, 0, '2', '2', NULL, NULL),
	(27, 20, 3, 31, 1, 0, '31.00', '31.00', NULL, NULL),
	(27, 20, 4, 56, 1, 0, '0120416461003BBC24A1165751E23B31DD38D729987D00000001', '0120416461003BBC24A1165751E23B31DD38D729987D00000001', NULL, NULL),
	(27, 20, 5, 49, 1, 0, '0000000000000000000307ABFEF6784D0000000000000000', '0000000000000000000307ABFEF6784D0000000000000000', NULL, NULL),
	(27, 20, 6, 37, 1, 0, '2027-01-10 01:37:08.499533+00', '2027-01-10 01:37:08.499533+00', NULL, NULL);

INSERT INTO public.ducklake_inlined_data_11_4 VALUES
	(5, 30, NULL, 1, 1, 10.00, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.455449+00', false, '\x011381020006b42e0b1001000000000001bc74c00000000000000003', '\x0006b42e0b1001000000000001bc74c00000000000000003', '2027-01-10 01:36:58.159044+00'),
	(6, 30, NULL, 4, 2, 40.00, '2027-01-10 01:36:58.457985+00', NULL, true, '\x01138108', '\x0006b42e0b1001000000000001bc79180000000000000002', '2027-01-10 01:36:58.457985+00');

INSERT INTO public.ducklake_inlined_data_14_5 VALUES
	(3, 30, NULL, '\x686f6d65', '\x025e378e488589ac7ebf2f6719cea87aba0006b42e0b1001000000000001bc798800000000000000020000000000000003', '\x0006b42e0b1001000000000001bc79880000000000000002', '2027-01-10 01:36:58.461533+00');

INSERT INTO public.ducklake_inlined_data_20_7 VALUES
	(4, 30, NULL, '\x416461', 1, 21.00, '\x0120416461004162942ba89570d5a67dca2df887899400000001', '\x0000000000000000000307abff09565c0000000000000000', '2027-01-10 01:37:09.736028+00'),
	(5, 30, NULL, '\x426f62', 2, 70.00, '\x0120426f6200fd80625c2d297595c1feea0b0c4f3c5a00000001', '\x0000000000000000000307abff09565c0000000000000000', '2027-01-10 01:37:09.736028+00');

INSERT INTO public.ducklake_inlined_data_23_8 VALUES
	(0, 32, NULL, 1, '\x6c61726765', '[''t1'']', '2026-01-02', '\x01138102', '\x0006b42e0b1001000000000001bc7fb80000000000000003', '2027-01-10 01:36:59.406614+00'),
	(1, 32, NULL, 2, '\x736d616c6c', '[''t2'']', '2026-01-03', '\x01138104', '\x0006b42e0b1001000000000001bc7fb80000000000000004', '2027-01-10 01:36:59.406614+00');

INSERT INTO public.ducklake_inlined_data_8_3 VALUES
	(4, 30, NULL, 4, 2, 40.00, '\x01138108', '\x0006b42e0b1001000000000001bc79180000000000000002', '2027-01-10 01:36:58.457985+00');

INSERT INTO public.ducklake_inlined_data_tables VALUES
	(2, 'ducklake_inlined_data_2_1', 1),
	(5, 'ducklake_inlined_data_5_2', 2),
	(8, 'ducklake_inlined_data_8_3', 3),
	(11, 'ducklake_inlined_data_11_4', 4),
	(14, 'ducklake_inlined_data_14_5', 5),
	(17, 'ducklake_inlined_data_17_6', 6),
	(20, 'ducklake_inlined_data_20_7', 7),
	(23, 'ducklake_inlined_data_23_8', 8);

INSERT INTO public.ducklake_inlined_delete_11 VALUES
	(14, 0, 30);

INSERT INTO public.ducklake_inlined_delete_20 VALUES
	(19, 1, 30);

INSERT INTO public.ducklake_inlined_delete_5 VALUES
	(13, 1, 30);

INSERT INTO public.ducklake_inlined_delete_8 VALUES
	(15, 0, 30);

INSERT INTO public.ducklake_metadata VALUES
	('version', '1.0', NULL, NULL),
	('created_by', 'Shoveler', NULL, NULL),
	('encrypted', 'false', NULL, NULL),
	('data_path', '${DATA_PATH}/', NULL, NULL),
	('shoveler_format', '1', NULL, NULL),
	('auto_compact', 'false', 'table', 2),
	('auto_compact', 'false', 'table', 5),
	('auto_compact', 'false', 'table', 8),
	('auto_compact', 'false', 'table', 11),
	('auto_compact', 'false', 'table', 14),
	('auto_compact', 'false', 'table', 17),
	('auto_compact', 'false', 'table', 20),
	('auto_compact', 'false', 'table', 23);

INSERT INTO public.ducklake_schema VALUES
	(0, 'c7fc86b0-b2ad-4ca1-ba5d-6f30aa976afa', 0, NULL, 'main', 'main/', true),
	(1, '8c347707-7f4d-4de2-a182-9434e437e570', 1, NULL, 'public', 'public/', true);

INSERT INTO public.ducklake_schema_versions VALUES
	(1, 1, 2),
	(3, 2, 5),
	(5, 3, 8),
	(6, 4, 11),
	(8, 5, 14),
	(10, 6, 17),
	(12, 7, 20),
	(31, 8, 23);

INSERT INTO public.ducklake_snapshot VALUES
	(0, '2027-01-10 01:37:05.470102+00', 0, 1, 0),
	(1, '2027-01-10 01:37:06.193444+00', 1, 4, 1),
	(2, '2027-01-10 01:37:06.310557+00', 1, 4, 2),
	(3, '2027-01-10 01:37:06.329772+00', 2, 7, 3),
	(4, '2027-01-10 01:37:06.38942+00', 2, 7, 4),
	(5, '2027-01-10 01:37:06.410099+00', 3, 10, 5),
	(6, '2027-01-10 01:37:06.443887+00', 4, 13, 6),
	(7, '2027-01-10 01:37:06.54044+00', 4, 13, 7),
	(8, '2027-01-10 01:37:06.567281+00', 5, 16, 8),
	(9, '2027-01-10 01:37:06.634968+00', 5, 16, 9),
	(10, '2027-01-10 01:37:06.664+00', 6, 19, 10),
	(11, '2027-01-10 01:37:06.720396+00', 6, 19, 11),
	(12, '2027-01-10 01:37:06.991292+00', 7, 22, 12),
	(13, '2027-01-10 01:37:07.077397+00', 7, 22, 13),
	(14, '2027-01-10 01:37:07.598266+00', 7, 22, 14),
	(15, '2027-01-10 01:37:07.666646+00', 7, 22, 15),
	(16, '2027-01-10 01:37:07.709584+00', 7, 22, 16),
	(17, '2027-01-10 01:37:07.767914+00', 7, 22, 17),
	(18, '2027-01-10 01:37:07.833748+00', 7, 22, 18),
	(19, '2027-01-10 01:37:07.877758+00', 7, 22, 19),
	(20, '2027-01-10 01:37:07.921596+00', 7, 22, 20),
	(21, '2027-01-10 01:37:08.506973+00', 7, 22, 21),
	(22, '2027-01-10 01:37:08.664717+00', 7, 22, 22),
	(23, '2027-01-10 01:37:08.714263+00', 7, 22, 23),
	(24, '2027-01-10 01:37:08.742265+00', 7, 22, 24),
	(25, '2027-01-10 01:37:08.775255+00', 7, 22, 25),
	(26, '2027-01-10 01:37:08.809287+00', 7, 22, 26),
	(27, '2027-01-10 01:37:08.838933+00', 7, 22, 27),
	(28, '2027-01-10 01:37:08.869367+00', 7, 22, 28),
	(29, '2027-01-10 01:37:08.907574+00', 7, 22, 29),
	(30, '2027-01-10 01:37:09.74551+00', 7, 22, 30),
	(31, '2027-01-10 01:37:09.780031+00', 8, 25, 31),
	(32, '2027-01-10 01:37:09.833918+00', 8, 25, 32);

INSERT INTO public.ducklake_snapshot_changes VALUES
	(0, 'created_schema:"main"', NULL, NULL, NULL),
	(1, 'created_schema:"public",created_table:"public"."customers"', 'shoveler', NULL, NULL),
	(2, 'inlined_insert:2', 'shoveler', NULL, NULL),
	(3, 'created_table:"public"."documents"', 'shoveler', NULL, NULL),
	(4, 'inlined_insert:5', 'shoveler', NULL, NULL),
	(5, 'created_table:"public"."orders"', 'shoveler', NULL, NULL),
	(6, 'created_table:"public"."orders_history"', 'shoveler', NULL, NULL),
	(7, 'inlined_insert:11,inlined_insert:8', 'shoveler', NULL, NULL),
	(8, 'created_table:"public"."page_views"', 'shoveler', NULL, NULL),
	(9, 'inlined_insert:14', 'shoveler', NULL, NULL),
	(10, 'created_table:"public"."regions"', 'shoveler', NULL, NULL),
	(11, 'inlined_insert:17', 'shoveler', NULL, NULL),
	(12, 'created_table:"public"."totals"', 'shoveler', NULL, NULL),
	(13, 'inlined_insert:20', 'shoveler', NULL, NULL),
	(14, 'inline_flush:5,deleted_from_table:5,inlined_delete:5,inlined_insert:5', 'shoveler', 'inline_flush', NULL),
	(15, 'inline_flush:11,deleted_from_table:11,inlined_delete:11,inlined_insert:11', 'shoveler', 'inline_flush', NULL),
	(16, 'inline_flush:8,deleted_from_table:8,inlined_delete:8,inlined_insert:8', 'shoveler', 'inline_flush', NULL),
	(17, 'inline_flush:2,deleted_from_table:2,inlined_delete:2,inlined_insert:2', 'shoveler', 'inline_flush', NULL),
	(18, 'inline_flush:14,deleted_from_table:14,inlined_delete:14,inlined_insert:14', 'shoveler', 'inline_flush', NULL),
	(19, 'inline_flush:17,deleted_from_table:17,inlined_delete:17,inlined_insert:17', 'shoveler', 'inline_flush', NULL),
	(20, 'inline_flush:20,deleted_from_table:20,inlined_delete:20,inlined_insert:20', 'shoveler', 'inline_flush', NULL),
	(21, 'inlined_insert:11,deleted_from_table:11,inlined_delete:11,inlined_insert:8,deleted_from_table:8,inlined_delete:8,inlined_insert:2,deleted_from_table:2,inlined_delete:2,inlined_insert:20,deleted_from_table:20,inlined_delete:20', 'shoveler', NULL, NULL),
	(22, 'inline_flush:11,deleted_from_table:11,inlined_delete:11,inlined_insert:11', 'shoveler', 'inline_flush', NULL),
	(23, 'inline_flush:11,deleted_from_table:11,inlined_delete:11,inlined_insert:11', 'shoveler', 'inline_flush', NULL),
	(24, 'inline_flush:8,deleted_from_table:8,inlined_delete:8,inlined_insert:8', 'shoveler', 'inline_flush', NULL),
	(25, 'inline_flush:8,deleted_from_table:8,inlined_delete:8,inlined_insert:8', 'shoveler', 'inline_flush', NULL),
	(26, 'inline_flush:2,deleted_from_table:2,inlined_delete:2,inlined_insert:2', 'shoveler', 'inline_flush', NULL),
	(27, 'inline_flush:2,deleted_from_table:2,inlined_delete:2,inlined_insert:2', 'shoveler', 'inline_flush', NULL),
	(28, 'inline_flush:20,deleted_from_table:20,inlined_delete:20,inlined_insert:20', 'shoveler', 'inline_flush', NULL),
	(29, 'inline_flush:20,deleted_from_table:20,inlined_delete:20,inlined_insert:20', 'shoveler', 'inline_flush', NULL),
	(30, 'inlined_insert:11,deleted_from_table:11,inlined_delete:11,inlined_insert:8,deleted_from_table:8,inlined_delete:8,inlined_insert:14,deleted_from_table:5,inlined_delete:5,inlined_insert:5,inlined_insert:20,deleted_from_table:20,inlined_delete:20', 'shoveler', NULL, NULL),
	(31, 'created_table:"public"."products"', 'shoveler', NULL, NULL),
	(32, 'inlined_insert:23', 'shoveler', NULL, NULL);

INSERT INTO public.ducklake_table VALUES
	(2, 'c287c057-34a6-4fe4-b23e-166854ccfb0a', 1, NULL, 1, 'customers', 'customers/', true),
	(5, '105a24c1-54e5-4b39-b910-f193c2769161', 3, NULL, 1, 'documents', 'documents/', true),
	(8, '0ac1d499-b8d5-4328-b6c0-606cca3eba81', 5, NULL, 1, 'orders', 'orders/', true),
	(11, '574b14d5-1d32-4e75-857f-ad3f4af42d81', 6, NULL, 1, 'orders_history', 'orders_history/', true),
	(14, '2585412a-9b43-46ce-b8dc-c2bd2940b99f', 8, NULL, 1, 'page_views', 'page_views/', true),
	(17, '7b430ddf-f020-4109-b4ef-167e8cf6943a', 10, NULL, 1, 'regions', 'regions/', true),
	(20, '44048570-b74d-4a49-9792-150135a7ef63', 12, NULL, 1, 'totals', 'totals/', true),
	(23, 'afc49999-133a-4020-ab60-355c2b5b78b5', 31, NULL, 1, 'products', 'products/', true);

INSERT INTO public.ducklake_table_column_stats VALUES
	(2, 1, false, NULL, '1', '3', NULL),
	(2, 2, false, NULL, 'Ada', 'Cy', NULL),
	(5, 1, false, NULL, '1', '2', NULL),
	(5, 2, false, NULL, 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', 'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbc', NULL),
	(5, 5, false, NULL, '2027-01-10 01:36:58.067257+00', '2027-01-10 01:36:58.067257+00', NULL),
	(11, 2, false, NULL, '1', '2', NULL),
	(8, 2, false, NULL, '1', '2', NULL),
	(14, 1, false, NULL, 'cart', 'home', NULL),
	(17, 1, false, NULL, '2', '2', NULL),
	(17, 2, false, NULL, 'south', 'south', NULL),
	(17, 5, false, NULL, '2027-01-10 01:36:58.302153+00', '2027-01-10 01:36:58.302153+00', NULL),
	(20, 1, false, NULL, 'Ada', 'Cy', NULL),
	(20, 2, false, NULL, '0', '2', NULL),
	(11, 6, false, NULL, 'false', 'true', NULL),
	(2, 3, true, NULL, '2027-01-10 01:36:58.339155+00', '2027-01-10 01:36:58.339155+00', NULL),
	(2, 6, false, NULL, '2027-01-10 01:36:57.94133+00', '2027-01-10 01:36:58.339155+00', NULL),
	(11, 1, false, NULL, '1', '4', NULL),
	(11, 3, false, NULL, '10.00', '40.00', NULL),
	(11, 4, false, NULL, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.457985+00', NULL),
	(11, 5, true, NULL, '2027-01-10 01:36:58.33028+00', '2027-01-10 01:36:58.455449+00', NULL),
	(11, 9, false, NULL, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.457985+00', NULL),
	(8, 1, false, NULL, '1', '4', NULL),
	(8, 3, false, NULL, '10.00', '40.00', NULL),
	(8, 6, false, NULL, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.457985+00', NULL),
	(14, 4, false, NULL, '2027-01-10 01:36:58.212918+00', '2027-01-10 01:36:58.461533+00', NULL),
	(20, 3, true, NULL, '21.00', '70.00', NULL),
	(20, 6, false, NULL, '2027-01-10 01:37:07.053549+00', '2027-01-10 01:37:09.736028+00', NULL),
	(23, 1, false, NULL, '1', '2', NULL),
	(23, 2, false, NULL, 'large', 'small', NULL),
	(23, 5, false, NULL, '2026-01-02', '2026-01-03', NULL),
	(23, 8, false, NULL, '2027-01-10 01:36:59.406614+00', '2027-01-10 01:36:59.406614+00', NULL);

INSERT INTO public.ducklake_table_stats VALUES
	(5, 2, 2, 2407),
	(17, 1, 1, 1142),
	(2, 4, 4, 2590),
	(11, 7, 7, 3577),
	(8, 5, 5, 2642),
	(14, 4, 4, 1350),
	(20, 6, 6, 2945),
	(23, 2, 2, 0);

INSERT INTO public.shoveler_reader VALUES
	('stream tables', 16, '2027-01-10 01:37:07.786446+00'),
	('connector lake-source', 20, '2027-01-10 01:37:08.114485+00');

INSERT INTO public.shoveler_table VALUES
	(20, 7920099608893650397, 30, 1799545029745510, 30, 2, 446, 1, '2027-01-10 01:37:09.65045+00', '2027-01-10 01:37:09.65045+00', 0, 3),
	(17, 203491780547181876, 19, 1799545027877758, 19, 0, 0, 0, NULL, NULL, 0, 1),
	(2, -6630745656255484556, 27, 1799545028838933, 27, 0, 0, 0, NULL, NULL, 0, 4),
	(11, -3751900751956275749, 30, 1799545029745510, 23, 2, 516, 1, '2027-01-10 01:37:09.65045+00', '2027-01-10 01:37:09.65045+00', 0, 5),
	(8, 6630716988101992838, 30, 1799545029745510, 25, 1, 174, 1, '2027-01-10 01:37:09.65045+00', '2027-01-10 01:37:09.65045+00', 0, 4),
	(14, -8338250982785708626, 30, 1799545029745510, 18, 1, 197, 0, '2027-01-10 01:37:09.65045+00', NULL, 0, 3),
	(5, -2922320877208795514, 30, 1799545029745510, 14, 0, 0, 1, NULL, '2027-01-10 01:37:09.65045+00', 0, 2),
	(23, 6120196571711533042, 32, 1799545029833918, 31, 2, 506, 0, '2027-01-10 01:37:09.803837+00', NULL, 0, 0);

INSERT INTO public.totals VALUES
	('Cy', 0, NULL, '\x0120437900'),
	('Bob', 2, 70.00, '\x0120426f6200'),
	('Ada', 1, 21.00, '\x012041646100');

INSERT INTO public.version_counts VALUES
	(1, 1, '\x01138102'),
	(3, 1, '\x01138106'),
	(2, 2, '\x01138104'),
	(4, 1, '\x01138108');

INSERT INTO shoveler.followed_tables VALUES
	('ducklake:public', 'public', 'orders_history', '{"tableId":11,"uuid":"574b14d5-1d32-4e75-857f-ad3f4af42d81","place":{"snapshot":32,"stamp":1799545029833918,"changed":30,"rows":5,"unchecked":false,"fragile":false},"shapedAt":32}', 'notify');

INSERT INTO shoveler.format VALUES
	(3);

INSERT INTO shoveler.handovers VALUES
	(2, '\x0006b42e0b1001000000000001bc7a980000000000000002', '{"layout":{"name":{"schema":"public","name":"documents"},"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"body","type":"text","required":false}],"key":[0],"partitionBy":[]},"text":{"id":"AROBBA==","position":"6b42e0b100100-1bc7390-4","changedAt":852860218067257,"values":{"1":"2","2":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"},"nulls":[],"missing":[]},"sourceTypes":{"1":"int4","2":"text"}}');

INSERT INTO shoveler.history_ends VALUES
	(3, '\x0002', '\x0006b42e0b1001000000000001bc74c00000000000000000', 852860218159044),
	(3, '\x0001', '\x0006b42e0b1001000000000001bc74280000000000000002', 852860218159044),
	(3, '\x01138102', '\x0006b42e0b1001000000000001bc78600000000000000002', 852860218455449);

INSERT INTO shoveler.offsets VALUES
	('lake-sink', '__debezium-heartbeat.shop', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 7, '{"timestamp":1799545018484,"unaudited":{"offset":5,"timestamp":1799545018273},"reader":{"previous":"PLAIN"}}', 0),
	('lake-sink', 'shop.public.customers', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 1, '{"timestamp":1799545017981,"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.customers', 1, '1debc581-21e2-4534-87e6-206a6a47f8c4', 4, '{"timestamp":1799545018437,"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.documents', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 4, '{"timestamp":1799545018525,"unaudited":{"offset":0,"timestamp":1799545018083},"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.documents', 1, '1debc581-21e2-4534-87e6-206a6a47f8c4', 1, '{"timestamp":1799545018072,"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.orders', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 3, '{"timestamp":1799545018519,"unaudited":{"offset":1,"timestamp":1799545018431},"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.orders', 1, '1debc581-21e2-4534-87e6-206a6a47f8c4', 4, '{"timestamp":1799545018519,"unaudited":{"offset":1,"timestamp":1799545018183},"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.page_views', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 4, '{"timestamp":1799545018520,"unaudited":{"offset":2,"timestamp":1799545018248},"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.products', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 1, '{"timestamp":1799545019424,"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.products', 1, '1debc581-21e2-4534-87e6-206a6a47f8c4', 1, '{"timestamp":1799545019422,"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.regions', 0, '1debc581-21e2-4534-87e6-206a6a47f8c4', 1, '{"timestamp":1799545018327,"reader":{"previous":"EVENT"}}', 0),
	('lake-sink', 'shop.public.regions', 1, '1debc581-21e2-4534-87e6-206a6a47f8c4', NULL, NULL, 0);

INSERT INTO shoveler.stream_refreshes VALUES
	(1, 1, '2027-01-10 01:37:06.864558+00', 'LOAD', 6, 3, '00:00:00.092529'),
	(2, 1, '2027-01-10 01:37:07.344734+00', 'LOAD', 3, 3, '00:00:00.061456'),
	(1, 2, '2027-01-10 01:37:08.47491+00', 'DIFFERENTIAL', 4, 2, '00:00:00.01268'),
	(2, 2, '2027-01-10 01:37:08.607735+00', 'DIFFERENTIAL', 3, 2, '00:00:00.010526'),
	(1, 3, '2027-01-10 01:37:09.724061+00', 'DIFFERENTIAL', 2, 4, '00:00:00.001323'),
	(2, 3, '2027-01-10 01:37:09.836754+00', 'DIFFERENTIAL', 3, 1, '00:00:00.000563');

INSERT INTO shoveler.stream_version VALUES
	('40feca37-ffd6-49a3-9740-8029578554ef');

INSERT INTO shoveler.streams OVERRIDING SYSTEM VALUE VALUES
	(2, 'public', 'version_counts', 'ducklake:public', 'lake-sink', 'SELECT id, count(*) AS version_count FROM orders_history GROUP BY id', 0, 'AUTO', 'ACTIVE', NULL, true, true, 'shoveler_stream_5', '{"inputs":[{"table":{"target":"feed:ducklake:public","name":{"schema":"public","name":"orders_history"},"local":false,"columns":[{"id":1,"name":"id","type":"int4","required":false},{"id":2,"name":"customer","type":"int4","required":false},{"id":3,"name":"amount","type":"numeric(12,2)","required":false},{"id":4,"name":"_valid_from","type":"timestamptz","required":false},{"id":5,"name":"_valid_to","type":"timestamptz","required":false},{"id":6,"name":"_is_current","type":"bool","required":false},{"id":7,"name":"_row_id_","type":"bytea","required":false},{"id":8,"name":"_position_","type":"bytea","required":false},{"id":9,"name":"_changed_at_","type":"timestamptz","required":false}],"key":[],"lineage":-8827146257270821503},"number":1,"used":[1]}],"drifts":false,"takesNewColumns":false,"depth":0,"columns":[{"name":"id","type":"integer"},{"name":"version_count","type":"bigint"}]}', '2027-01-10 01:37:09.836754+00', false, NULL, NULL),
	(1, 'public', 'totals', 'ducklake:public', 'lake-sink', 'SELECT name, count(o.id) AS order_count, sum(amount)::numeric(12,2) AS total FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY name', 0, 'AUTO', 'ACTIVE', NULL, true, true, 'shoveler_stream_4', '{"inputs":[{"table":{"target":"ducklake:public","name":{"schema":"public","name":"customers"},"local":false,"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"name","type":"text","required":false},{"id":3,"name":"_deleted_at","type":"timestamptz","required":false}],"key":[1],"lineage":0},"number":1,"used":[1,2]},{"table":{"target":"ducklake:public","name":{"schema":"public","name":"orders"},"local":false,"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"customer","type":"int4","required":false},{"id":3,"name":"amount","type":"numeric(12,2)","required":false}],"key":[1],"lineage":0},"number":2,"used":[1,2,3]}],"drifts":false,"takesNewColumns":false,"depth":0,"columns":[{"name":"name","type":"text"},{"name":"order_count","type":"bigint"},{"name":"total","type":"numeric(12,2)"}]}', '2027-01-10 01:37:09.724061+00', true, 'shoveler_stream_4', '{"layout":{"name":{"schema":"public","name":"totals"},"columns":[{"id":1,"name":"name","type":"text","required":false},{"id":2,"name":"order_count","type":"int8","required":false},{"id":3,"name":"total","type":"numeric(12,2)","required":false}],"key":[],"partitionBy":[]},"sources":[{"id":0,"name":"name","type":"text"},{"id":0,"name":"order_count","type":"int8"},{"id":0,"name":"total","type":"numeric(12,2)"}]}');

INSERT INTO shoveler.table_progress VALUES
	(2, 1, '{"low":"6b42e0b100100-1bc7390-3","high":"6b42e0b100100-1bc7ba8-3","floor":"6b42e0b100100-1bc72f8-2","pruned":"0-0-0","inherited":"6b42e0b100100-1bc7a98-2","restated":"6b42e0b100100-1bc72f8-2","changedAt":852860218475403,"marks":{"shop.public.documents:1":{"position":"6b42e0b100100-1bc7390-3","offset":0,"ties":1,"replayed":0},"shop.public.documents:0":{"position":"6b42e0b100100-1bc7ba8-3","offset":3,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":true,"missedChanges":false,"activity":{"changes":4,"staleChanges":0,"commits":2,"commitMicros":30201,"lagMicros":11245697,"copiedRows":2,"copyStart":"6b42e0b100100-1bc72f8-2"}}'),
	(3, 3, '{"low":"6b42e0b100100-1bc74c0-3","high":"6b42e0b100100-1bc7918-2","floor":"6b42e0b100100-1bc7428-2","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc7428-2","changedAt":852860218457985,"marks":{"shop.public.orders:1":{"position":"6b42e0b100100-1bc7860-2","offset":2,"ties":1,"replayed":0},"shop.public.orders:0":{"position":"6b42e0b100100-1bc7918-2","offset":2,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":false,"missedChanges":false,"activity":{"changes":6,"staleChanges":0,"commits":3,"commitMicros":103962,"lagMicros":11233162,"copiedRows":3,"copyStart":"6b42e0b100100-1bc7428-2"}}'),
	(1, 1, '{"low":"6b42e0b100100-1bc7260-3","high":"6b42e0b100100-1bc7778-2","floor":"6b42e0b100100-1bc71c8-2","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc71c8-2","changedAt":852860218339155,"marks":{"shop.public.customers:1":{"position":"6b42e0b100100-1bc7778-2","offset":2,"ties":1,"replayed":0},"shop.public.customers:0":{"position":"6b42e0b100100-1bc7260-4","offset":0,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":false,"missedChanges":false,"activity":{"changes":4,"staleChanges":0,"commits":2,"commitMicros":73531,"lagMicros":10133680,"copiedRows":3,"copyStart":"6b42e0b100100-1bc71c8-2"}}'),
	(5, 1, '{"low":"6b42e0b100100-1bc7558-3","high":"6b42e0b100100-1bc7988-2","floor":"6b42e0b100100-1bc7558-2","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc7558-2","changedAt":852860218461533,"marks":{"shop.public.page_views:0":{"position":"6b42e0b100100-1bc7988-2","offset":3,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":false,"missedChanges":false,"activity":{"changes":4,"staleChanges":0,"commits":2,"commitMicros":29098,"lagMicros":11237014,"copiedRows":3,"copyStart":"6b42e0b100100-1bc7558-2"}}'),
	(6, 1, '{"low":"6b42e0b100100-1bc7688-4","high":"6b42e0b100100-1bc7688-4","floor":"0-0-0","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc75f0-2","changedAt":852860218302153,"marks":{"shop.public.regions:0":{"position":"6b42e0b100100-1bc7688-4","offset":0,"ties":1,"replayed":0}},"unordered":false,"sweep":{"start":"6b42e0b100100-1bc75f0-2","changedAt":852860218302153,"ends":{"shop.public.regions:1":"6b42e0b100100-1bc7688-3"}},"copying":true,"waiting":false,"missedChanges":false,"activity":{"changes":1,"staleChanges":0,"commits":1,"commitMicros":0,"lagMicros":8416811,"copiedRows":1,"copyStart":"6b42e0b100100-1bc75f0-2"}}'),
	(7, 1, '{"low":"6b42e0b100100-1bc7fb8-3","high":"6b42e0b100100-1bc7fb8-4","floor":"0-0-0","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc7f20-2","changedAt":852860219406614,"marks":{"shop.public.products:1":{"position":"6b42e0b100100-1bc7fb8-3","offset":0,"ties":1,"replayed":0},"shop.public.products:0":{"position":"6b42e0b100100-1bc7fb8-4","offset":0,"ties":1,"replayed":0}},"unordered":false,"copying":true,"waiting":false,"missedChanges":false,"activity":{"changes":2,"staleChanges":0,"commits":1,"commitMicros":0,"lagMicros":10421877,"copiedRows":2,"copyStart":"6b42e0b100100-1bc7f20-2"}}');

INSERT INTO shoveler.table_states OVERRIDING SYSTEM VALUE VALUES
	(1, 'ducklake:public', '"public"."customers"', '"public"."customers"', 'public', 'customers', '{"server":"shop","database":"shop","schema":"public","table":"customers"}', 1, '{"mirror":{"name":{"schema":"public","name":"customers"},"lineage":20000,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"name","sourceType":"text","stored":{"id":2,"name":"name","type":"text","required":false}}],"identity":"KEY","key":[1],"deletedAt":{"id":3,"name":"_deleted_at","type":"timestamptz","required":false},"excluded":[],"partitionBy":[],"nextColumnId":4}}', NULL),
	(2, 'ducklake:public', '"public"."documents"', '"public"."documents"', 'public', 'documents', '{"server":"shop","database":"shop","schema":"public","table":"documents"}', 1, '{"mirror":{"name":{"schema":"public","name":"documents"},"lineage":20200,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"body","sourceType":"text","stored":{"id":2,"name":"body","type":"text","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":3}}', NULL),
	(4, 'ducklake:public', NULL, '"public"."orders_history"', 'public', 'orders_history', '{"server":"shop","database":"shop","schema":"public","table":"orders"}', 0, NULL, 3),
	(3, 'ducklake:public', '"public"."orders"', '"public"."orders"', 'public', 'orders', '{"server":"shop","database":"shop","schema":"public","table":"orders"}', 3, '{"mirror":{"name":{"schema":"public","name":"orders"},"lineage":20100,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"customer","sourceType":"int4","stored":{"id":2,"name":"customer","type":"int4","required":false}},{"sourceId":3,"sourceName":"amount","sourceType":"numeric(12,2)","stored":{"id":3,"name":"amount","type":"numeric(12,2)","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":4},"history":{"name":{"schema":"public","name":"orders_history"},"columns":[{"id":4,"name":"id","type":"int4","required":false},{"id":5,"name":"customer","type":"int4","required":false},{"id":6,"name":"amount","type":"numeric(12,2)","required":false}],"feeds":[1,2,3],"active":true}}', NULL),
	(5, 'ducklake:public', '"public"."page_views"', '"public"."page_views"', 'public', 'page_views', '{"server":"shop","database":"shop","schema":"public","table":"page_views"}', 1, '{"mirror":{"name":{"schema":"public","name":"page_views"},"lineage":20300,"columns":[{"sourceId":1,"sourceName":"page","sourceType":"text","stored":{"id":1,"name":"page","type":"text","required":false}}],"identity":"CONTENT","key":[],"excluded":[],"partitionBy":[],"nextColumnId":2}}', NULL),
	(6, 'ducklake:public', '"public"."regions"', '"public"."regions"', 'public', 'regions', '{"server":"shop","database":"shop","schema":"public","table":"regions"}', 1, '{"mirror":{"name":{"schema":"public","name":"regions"},"lineage":20400,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"name","sourceType":"varchar(20)","stored":{"id":2,"name":"name","type":"text","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":3}}', NULL),
	(7, 'ducklake:public', '"public"."products"', '"public"."products"', 'public', 'products', '{"server":"shop","database":"shop","schema":"public","table":"products"}', 1, '{"mirror":{"name":{"schema":"public","name":"products"},"lineage":20600,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"size","sourceType":["ENUM","public","size","",[{"name":"small"},{"name":"large"}]],"stored":{"id":2,"name":"size","type":"text","required":false}},{"sourceId":3,"sourceName":"tags","sourceType":["ARRAY",null,"","",[{"name":"","type":"text"}]],"stored":{"id":3,"name":"tags","type":["ARRAY",null,"","",[{"name":"","type":"text"}]],"required":false}},{"sourceId":4,"sourceName":"added","sourceType":"date","stored":{"id":4,"name":"added","type":"date","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":5}}', NULL);

INSERT INTO shoveler.tombstones VALUES
	(3, '\x01138102', '\x0006b42e0b1001000000000001bc78600000000000000002', '2027-01-10 01:37:09.65045+00'),
	(2, '\x01138104', '\x0006b42e0b1001000000000001bc7a980000000000000002', '2027-01-10 01:37:09.65045+00');

INSERT INTO shoveler.waiting_changes VALUES
	(2, '\x01138118', '\x0006b42e0b1001000000000001bc7ba80000000000000003', '\x0006b42e0b1001000000000001bc7ba80000000000000002', '{"operation":"INSERT","row":{"layout":{"name":{"schema":"public","name":"documents"},"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"body","type":"text","required":false}],"key":[0],"partitionBy":[]},"text":{"id":"AROBGA==","position":"6b42e0b100100-1bc7ba8-3","changedAt":852860218475403,"values":{"1":"12"},"nulls":[],"missing":[2]},"sourceTypes":{"1":"int4","2":"text"}},"producer":"SHOVELER","handover":"6b42e0b100100-1bc7ba8-2"}');

INSERT INTO shoveler.watermarks VALUES
	('{"server":"shop","database":"shop","schema":"public","table":"customers"}', 'lake-sink', '2027-01-10 01:36:58.346332+00', 'ducklake:public', '{shop.public.customers,shop.public.customers}', '{0,1}', '{0,2}'),
	('{"server":"shop","database":"shop","schema":"public","table":"documents"}', 'lake-sink', '2027-01-10 01:36:58.346332+00', 'ducklake:public', '{shop.public.documents,shop.public.documents}', '{1,0}', '{0,0}'),
	('{"server":"shop","database":"shop","schema":"public","table":"orders"}', 'lake-sink', '2027-01-10 01:36:58.346332+00', 'ducklake:public', '{shop.public.orders,shop.public.orders}', '{1,0}', '{1,1}'),
	('{"server":"shop","database":"shop","schema":"public","table":"page_views"}', 'lake-sink', '2027-01-10 01:36:58.346332+00', 'ducklake:public', '{shop.public.page_views}', '{0}', '{2}'),
	('{"server":"shop","database":"shop","schema":"public","table":"regions"}', 'lake-sink', '2027-01-10 01:36:58.346332+00', 'ducklake:public', '{shop.public.regions,shop.public.regions}', '{0,1}', '{0,0}');

INSERT INTO shoveler_stream_4."bag$2" VALUES
	(1, 5034341046529411619, 1, 'Ada', 1),
	(2, -1585398252162615499, 2, 'Bob', 1),
	(3, 6056754852178717572, 3, 'Cy', 1);

INSERT INTO shoveler_stream_4."groups$4" VALUES
	(1, 1, 1, 21, 0, 1, 1),
	(2, 2, 2, 70, 0, 2, 2);

INSERT INTO shoveler_stream_4."groups$6" VALUES
	(6718139826193156155, 'Cy', 0, 0, 0, 0, 1),
	(-3983139101165111957, 'Bob', 2, 70, 0, 2, 1),
	(8142441833408886953, 'Ada', 1, 21, 0, 1, 1);

INSERT INTO shoveler_stream_5."groups$1" VALUES
	(3, 3, 1, 1),
	(2, 2, 2, 2),
	(4, 4, 1, 1),
	(1, 1, 1, 1);









SELECT pg_catalog.setval('public.shoveler_attempts', 1, true);



SELECT pg_catalog.setval('public.shoveler_attempts_served', 1, false);



SELECT pg_catalog.setval('shoveler.stream_builds', 5, true);



SELECT pg_catalog.setval('shoveler.streams_id_seq', 4, true);



SELECT pg_catalog.setval('shoveler.table_states_id_seq', 7, true);



SELECT pg_catalog.setval('shoveler_stream_4."slot$"', 3, true);



SELECT pg_catalog.setval('shoveler_stream_5."slot$"', 3, true);

ALTER TABLE ONLY public.ducklake_data_file
    ADD CONSTRAINT ducklake_data_file_pkey PRIMARY KEY (data_file_id);

ALTER TABLE ONLY public.ducklake_delete_file
    ADD CONSTRAINT ducklake_delete_file_pkey PRIMARY KEY (delete_file_id);

ALTER TABLE ONLY public.ducklake_schema
    ADD CONSTRAINT ducklake_schema_pkey PRIMARY KEY (schema_id);

ALTER TABLE ONLY public.ducklake_snapshot_changes
    ADD CONSTRAINT ducklake_snapshot_changes_pkey PRIMARY KEY (snapshot_id);

ALTER TABLE ONLY public.ducklake_snapshot
    ADD CONSTRAINT ducklake_snapshot_pkey PRIMARY KEY (snapshot_id);

ALTER TABLE ONLY public.shoveler_foreign_commit
    ADD CONSTRAINT shoveler_foreign_commit_pkey PRIMARY KEY (table_id);

ALTER TABLE ONLY public.shoveler_reader
    ADD CONSTRAINT shoveler_reader_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.shoveler_retired_table
    ADD CONSTRAINT shoveler_retired_table_pkey PRIMARY KEY (table_name);

ALTER TABLE ONLY public.shoveler_table
    ADD CONSTRAINT shoveler_table_name_key_key UNIQUE (name_key);

ALTER TABLE ONLY public.shoveler_table
    ADD CONSTRAINT shoveler_table_pkey PRIMARY KEY (table_id);

ALTER TABLE ONLY shoveler.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (target, wanted_name);

ALTER TABLE ONLY shoveler.followed_tables
    ADD CONSTRAINT followed_tables_pkey PRIMARY KEY (target, table_schema, table_name);

ALTER TABLE ONLY shoveler.foreign_writes
    ADD CONSTRAINT foreign_writes_pkey PRIMARY KEY (target, table_id);

ALTER TABLE ONLY shoveler.handovers
    ADD CONSTRAINT handovers_pkey PRIMARY KEY (table_id, handover);

ALTER TABLE ONLY shoveler.history_ends
    ADD CONSTRAINT history_ends_pkey PRIMARY KEY (table_id, probe, "position");

ALTER TABLE ONLY shoveler.offsets
    ADD CONSTRAINT offsets_pkey PRIMARY KEY (connector, topic, partition);

ALTER TABLE ONLY shoveler.stops
    ADD CONSTRAINT stops_pkey PRIMARY KEY (connector, topic, partition);

ALTER TABLE ONLY shoveler.stream_refreshes
    ADD CONSTRAINT stream_refreshes_pkey PRIMARY KEY (stream_id, slot);

ALTER TABLE ONLY shoveler.streams
    ADD CONSTRAINT streams_build_key UNIQUE (build);

ALTER TABLE ONLY shoveler.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (id);

ALTER TABLE ONLY shoveler.streams
    ADD CONSTRAINT streams_table_schema_table_name_key UNIQUE (table_schema, table_name);

ALTER TABLE ONLY shoveler.table_progress
    ADD CONSTRAINT table_progress_pkey PRIMARY KEY (table_id);

ALTER TABLE ONLY shoveler.table_states
    ADD CONSTRAINT table_states_history_of_key UNIQUE (history_of);

ALTER TABLE ONLY shoveler.table_states
    ADD CONSTRAINT table_states_pkey PRIMARY KEY (id);

ALTER TABLE ONLY shoveler.table_states
    ADD CONSTRAINT table_states_target_folded_name_key UNIQUE (target, folded_name);

ALTER TABLE ONLY shoveler.table_states
    ADD CONSTRAINT table_states_target_wanted_name_key UNIQUE (target, wanted_name);

ALTER TABLE ONLY shoveler.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (table_id, probe);

ALTER TABLE ONLY shoveler.waiting_changes
    ADD CONSTRAINT waiting_changes_pkey PRIMARY KEY (table_id, probe, "position");

ALTER TABLE ONLY shoveler.watermarks
    ADD CONSTRAINT watermarks_pkey PRIMARY KEY (origin, connector, source_time);

ALTER TABLE ONLY shoveler_stream_4.customers
    ADD CONSTRAINT "key$0" PRIMARY KEY (id);

ALTER TABLE ONLY shoveler_stream_4.orders
    ADD CONSTRAINT "key$1" PRIMARY KEY (id);

CREATE INDEX shoveler_column_stats_table ON public.ducklake_table_column_stats USING btree (table_id, column_id);

CREATE INDEX shoveler_column_table ON public.ducklake_column USING btree (table_id);

CREATE INDEX shoveler_data_file_table ON public.ducklake_data_file USING btree (table_id);

CREATE INDEX shoveler_delete_file_data ON public.ducklake_delete_file USING btree (data_file_id);

CREATE INDEX shoveler_ducklake_inlined_data_11_4 ON public.ducklake_inlined_data_11_4 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_14_5 ON public.ducklake_inlined_data_14_5 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_17_6 ON public.ducklake_inlined_data_17_6 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_20_7 ON public.ducklake_inlined_data_20_7 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_23_8 ON public.ducklake_inlined_data_23_8 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_2_1 ON public.ducklake_inlined_data_2_1 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_5_2 ON public.ducklake_inlined_data_5_2 USING btree (row_id);

CREATE INDEX shoveler_ducklake_inlined_data_8_3 ON public.ducklake_inlined_data_8_3 USING btree (row_id);

CREATE INDEX shoveler_file_stats_file ON public.ducklake_file_column_stats USING btree (data_file_id, column_id);

CREATE INDEX shoveler_metadata_key ON public.ducklake_metadata USING btree (key);

CREATE INDEX shoveler_partition_value_file ON public.ducklake_file_partition_value USING btree (data_file_id);

CREATE INDEX shoveler_table_id ON public.ducklake_table USING btree (table_id);

CREATE INDEX shoveler_table_stats_table ON public.ducklake_table_stats USING btree (table_id);

CREATE INDEX totals_id_probe_idx ON public.totals USING btree (shoveler.id_probe(_row_id));

CREATE INDEX version_counts_id_probe_idx ON public.version_counts USING btree (shoveler.id_probe(_row_id));

CREATE INDEX unpublished_stream_id_idx ON shoveler.unpublished USING btree (stream_id);

CREATE INDEX waiting_changes_table_id_awaits_idx ON shoveler.waiting_changes USING btree (table_id, awaits);

CREATE INDEX "bag$2_k0_idx" ON shoveler_stream_4."bag$2" USING btree (k0);

CREATE INDEX "groups$4_k_idx" ON shoveler_stream_4."groups$4" USING btree (k);

CREATE INDEX "groups$6_k_idx" ON shoveler_stream_4."groups$6" USING btree (k);

CREATE INDEX "groups$1_k_idx" ON shoveler_stream_5."groups$1" USING btree (k);

CREATE TRIGGER shoveler_note_attempt BEFORE INSERT ON public.ducklake_snapshot FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_note_attempt();

CREATE TRIGGER shoveler_note_commit AFTER INSERT ON public.ducklake_snapshot_changes FOR EACH ROW WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_note_commit();

CREATE TRIGGER shoveler_notify AFTER INSERT ON public.ducklake_snapshot FOR EACH STATEMENT EXECUTE FUNCTION public.shoveler_notify();

CREATE TRIGGER shoveler_publish_delete_old AFTER DELETE ON public.totals REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION shoveler.note_unpublished('1');

CREATE TRIGGER shoveler_publish_insert_new AFTER INSERT ON public.totals REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION shoveler.note_unpublished('1');

CREATE TRIGGER shoveler_publish_update_new AFTER UPDATE ON public.totals REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION shoveler.note_unpublished('1');

CREATE TRIGGER shoveler_publish_update_old AFTER UPDATE ON public.totals REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION shoveler.note_unpublished('1');

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_11_4 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_14_5 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_17_6 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_20_7 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_23_8 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_2_1 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_5_2 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_data_8_3 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_11 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_14 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_17 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_2 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_20 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_23 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_5 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER shoveler_refuse_flush BEFORE DELETE ON public.ducklake_inlined_delete_8 FOR EACH STATEMENT WHEN ((current_setting('shoveler.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.shoveler_refuse_flush();

CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF status ON shoveler.streams FOR EACH ROW EXECUTE FUNCTION shoveler.streams_changed();

ALTER TABLE ONLY shoveler.table_progress
    ADD CONSTRAINT table_progress_table_id_fkey FOREIGN KEY (table_id) REFERENCES shoveler.table_states(id) ON DELETE CASCADE;

ALTER TABLE ONLY shoveler.table_states
    ADD CONSTRAINT table_states_history_of_fkey FOREIGN KEY (history_of) REFERENCES shoveler.table_states(id) ON DELETE CASCADE;
