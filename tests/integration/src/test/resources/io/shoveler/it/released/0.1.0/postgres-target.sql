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

CREATE SCHEMA shoveler_stream_3;

CREATE TYPE public.size AS ENUM (
    'small',
    'large'
);

CREATE TYPE shoveler_stream_3."change$1" AS (
	c1 integer,
	c2 text,
	w bigint
);

CREATE TYPE shoveler_stream_3."change$2" AS (
	c4 integer,
	c5 integer,
	c6 numeric(12,2),
	w bigint
);

CREATE TYPE shoveler_stream_3."delta$1" AS (
	c7 integer,
	c8 text,
	w bigint
);

CREATE TYPE shoveler_stream_3."delta$3" AS (
	c8 text,
	c18 bigint,
	c19 numeric,
	c20 bigint,
	c21 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_3."delta$5" AS (
	c11 integer,
	c18 bigint,
	c19 numeric,
	c20 bigint,
	c21 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_3."delta$7" AS (
	c8 text,
	c13 bigint,
	c14 numeric,
	c15 bigint,
	c16 bigint,
	w bigint
);

CREATE TYPE shoveler_stream_3."delta$8" AS (
	c8 text,
	c22 bigint,
	c23 numeric(12,2),
	w bigint
);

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

CREATE FUNCTION shoveler_stream_3.apply_staged(loading boolean) RETURNS void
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
  stream int := (SELECT id FROM shoveler.streams WHERE build = 'shoveler_stream_3');
  rows_in bigint := 0 + (SELECT count(*) FROM pg_temp.input$1) + (SELECT count(*) FROM pg_temp.input$2); rows_out bigint := 0; written bigint;
BEGIN
DECLARE
delta$1_adds boolean; delta$1_removes boolean;
delta$3_adds boolean; delta$3_removes boolean;
delta$5_adds boolean; delta$5_removes boolean;
delta$7_adds boolean; delta$7_removes boolean;
delta$8_adds boolean; delta$8_removes boolean;
BEGIN
CREATE TEMP TABLE delta$1 OF shoveler_stream_3.delta$1;
CREATE TEMP TABLE delta$3 OF shoveler_stream_3.delta$3;
CREATE TEMP TABLE delta$5 OF shoveler_stream_3.delta$5;
CREATE TEMP TABLE delta$7 OF shoveler_stream_3.delta$7;
CREATE TEMP TABLE delta$8 OF shoveler_stream_3.delta$8;
IF true THEN
  INSERT INTO pg_temp.delta$1 SELECT c7, c8, w FROM (SELECT ((c7)::integer) AS c7, ((c8)::text) AS c8, w FROM (SELECT d.c7 AS c7, d.c8 AS c8, shoveler.add(w) AS w FROM (SELECT c1 AS c7, c2 AS c8, w FROM (SELECT * FROM pg_temp.input$1) d) d GROUP BY d.c7, d.c8, () HAVING shoveler.add(w) <> 0) d) d;
  delta$1_adds := delta$1_adds OR FOUND; delta$1_removes := delta$1_adds AND NOT loading;
END IF;
IF loading OR true THEN
  WITH c AS MATERIALIZED (SELECT ((g.c11)::integer) AS c11, ((coalesce(s.c18, 0) + coalesce(g.c18, 0))::bigint) AS c18, ((trim_scale(coalesce(s.c19, 0) + coalesce(g.c19, 0)))::numeric) AS c19, ((coalesce(s.c20, 0) + coalesce(g.c20, 0))::bigint) AS c20, ((coalesce(s.c21, 0) + coalesce(g.c21, 0))::bigint) AS c21, s.c11 AS old_c11, s.c18 AS old_c18, s.c19 AS old_c19, s.c20 AS old_c20, s.c21 AS old_c21, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c11, shoveler.add(w * (num_nonnulls (c10))) AS c18, sum(CASE w WHEN 1 THEN shoveler.finite (c12) WHEN -1 THEN -(shoveler.finite (c12)) ELSE w * (shoveler.finite (c12)) END) AS c19, shoveler.add(w * ((c12 = 'NaN') :: int)) AS c20, shoveler.add(w * (num_nonnulls (c12))) AS c21, coalesce((c11)::int8, '-9223372036854775808') AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT c4 AS c10, c5 AS c11, c6 AS c12, w FROM (SELECT * FROM pg_temp.input$2) d) d OFFSET 0) d GROUP BY c11, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_3.groups$4 s WHERE s.k = g.k AND true AND s.c11 IS NOT DISTINCT FROM g.c11 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_3.groups$4 b SET c18 = d.c18, c19 = d.c19, c20 = d.c20, c21 = d.c21, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_3.groups$4 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_3.groups$4 SELECT k, c11, c18, c19, c20, c21, n FROM c d WHERE place IS NULL AND d.n <> 0 ORDER BY k)
INSERT INTO pg_temp.delta$5 SELECT c11, c18, c19, c20, c21, w FROM (SELECT c11, c18, c19, c20, c21, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21))
    UNION ALL SELECT old_c11, old_c18, old_c19, old_c20, old_c21, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21)) d;
  delta$5_adds := delta$5_adds OR FOUND; delta$5_removes := delta$5_adds AND NOT loading;
END IF;
IF delta$5_adds OR delta$5_removes THEN
  INSERT INTO pg_temp.delta$3 SELECT c8, c18, c19, c20, c21, w FROM (SELECT c8, CASE side WHEN 1 THEN c18 END AS c18, CASE side WHEN 1 THEN c19 END AS c19, CASE side WHEN 1 THEN c20 END AS c20, CASE side WHEN 1 THEN c21 END AS c21, d.w * b.w * side AS w FROM (SELECT * FROM pg_temp.delta$5) d, LATERAL (SELECT c7, c8, b.w, b.h, b.ctid AS place FROM shoveler_stream_3.bag$2 b WHERE true AND b.k0 = (c11)::int8 AND (c11 = c7) OFFSET 0) b, (VALUES (1), (-1)) sides(side)) d;
  delta$3_adds := delta$3_adds OR FOUND; delta$3_removes := delta$3_adds AND NOT loading;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  INSERT INTO pg_temp.delta$3 SELECT c8, c18, c19, c20, c21, w FROM (SELECT c8, c18, c19, c20, c21, d.w AS w FROM (SELECT * FROM pg_temp.delta$1) d LEFT JOIN LATERAL (SELECT c11, c18, c19, c20, c21, 1::int8 AS w, k AS h FROM shoveler_stream_3.groups$4 b WHERE b.k = (c7)::int8 AND (c11 = c7) OFFSET 0) b ON true) d;
  delta$3_adds := delta$3_adds OR FOUND; delta$3_removes := delta$3_adds AND NOT loading;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  WITH c AS MATERIALIZED (SELECT d.*, b.place FROM (SELECT *, coalesce((c7)::int8, '-9223372036854775808') AS k0, hash_record_extended(ROW(c7, c8), 0) AS h FROM (SELECT DISTINCT ON (c7) * FROM (SELECT * FROM pg_temp.delta$1) d ORDER BY c7, w DESC) d) d
    LEFT JOIN LATERAL (SELECT ctid AS place FROM shoveler_stream_3.bag$2 b WHERE b.k0 = d.k0 AND true AND b.c7 IS NOT DISTINCT FROM d.c7 LIMIT 1) b ON true),
  updated AS (UPDATE shoveler_stream_3.bag$2 b SET k0 = d.k0, h = d.h, c7 = d.c7, c8 = d.c8 FROM c d WHERE b.ctid = d.place AND d.w > 0),
  deleted AS (DELETE FROM shoveler_stream_3.bag$2 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.w > 0)))
INSERT INTO shoveler_stream_3.bag$2 SELECT k0, h, c7, c8, w FROM c WHERE place IS NULL ORDER BY k0;
END IF;
IF delta$3_adds OR delta$3_removes OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c8)::text) AS c8, ((coalesce(s.c13, 0) + coalesce(g.c13, 0))::bigint) AS c13, ((trim_scale(coalesce(s.c14, 0) + coalesce(g.c14, 0)))::numeric) AS c14, ((coalesce(s.c15, 0) + coalesce(g.c15, 0))::bigint) AS c15, ((coalesce(s.c16, 0) + coalesce(g.c16, 0))::bigint) AS c16, s.c8 AS old_c8, s.c13 AS old_c13, s.c14 AS old_c14, s.c15 AS old_c15, s.c16 AS old_c16, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c8, shoveler.add(w * (c18)) AS c13, sum(CASE w WHEN 1 THEN c19 WHEN -1 THEN -(c19) ELSE w * (c19) END) AS c14, shoveler.add(w * (c20)) AS c15, shoveler.add(w * (c21)) AS c16, hash_record_extended(ROW(c8), 0) AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT ((c8)::text) AS c8, ((c18)::bigint) AS c18, ((c19)::numeric) AS c19, ((c20)::bigint) AS c20, ((c21)::bigint) AS c21, w FROM (SELECT d.c8 AS c8, d.c18 AS c18, d.c19 AS c19, d.c20 AS c20, d.c21 AS c21, shoveler.add(w) AS w FROM (SELECT * FROM pg_temp.delta$3) d GROUP BY d.c8, d.c18, d.c19, d.c20, d.c21, () HAVING shoveler.add(w) <> 0) d OFFSET 0) d OFFSET 0) d GROUP BY c8, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_3.groups$6 s WHERE s.k = g.k AND true AND s.c8 IS NOT DISTINCT FROM g.c8 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_3.groups$6 b SET c13 = d.c13, c14 = d.c14, c15 = d.c15, c16 = d.c16, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_3.groups$6 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_3.groups$6 SELECT k, c8, c13, c14, c15, c16, n FROM c d WHERE place IS NULL AND d.n <> 0 ORDER BY k)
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
ALTER TABLE shoveler_stream_3.bag$2 SET (fillfactor = 90);
ALTER TABLE shoveler_stream_3.groups$4 SET (fillfactor = 90);
ALTER TABLE shoveler_stream_3.groups$6 SET (fillfactor = 90);
END IF;
END;
DROP TABLE pg_temp.input$1;
DROP TABLE pg_temp.input$2;
INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('shoveler_stream_3.slot$'), CASE WHEN loading THEN now() ELSE statement_timestamp() END, CASE WHEN loading THEN 'LOAD' ELSE 'DIFFERENTIAL' END,
  rows_in, rows_out, clock_timestamp() - CASE WHEN loading THEN now() ELSE statement_timestamp() END)
ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
  rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;
END$_$;

CREATE FUNCTION shoveler_stream_3.refresh(queued boolean, input1 shoveler_stream_3."change$1"[] DEFAULT NULL::shoveler_stream_3."change$1"[], input2 shoveler_stream_3."change$2"[] DEFAULT NULL::shoveler_stream_3."change$2"[]) RETURNS void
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
  WHERE build = 'shoveler_stream_3' AND loaded AND status IN ('LOADING', 'ACTIVE') RETURNING id INTO stream;
  IF stream IS NULL THEN RETURN; END IF;
  BEGIN
    IF queued THEN
SELECT 0 + (SELECT coalesce(sum(pg_column_size(batch)), 0) FROM shoveler_stream_3.queue$1) + (SELECT coalesce(sum(pg_column_size(batch)), 0) FROM shoveler_stream_3.queue$2), ARRAY(SELECT ctid FROM shoveler_stream_3.queue$1), ARRAY(SELECT ctid FROM shoveler_stream_3.queue$2) INTO bytes, input1_batches, input2_batches;
IF bytes > 8388608 THEN
  PERFORM shoveler_stream_3.stage();
  WITH taken AS (DELETE FROM shoveler_stream_3.queue$1 WHERE ctid = ANY (input1_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input1)
  INSERT INTO pg_temp.input$1 SELECT ((c1)::integer) AS c1, ((c2)::text) AS c2, w FROM (SELECT d.c1 AS c1, d.c2 AS c2, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c1, d.c2, () HAVING shoveler.add(w) <> 0) d;
  WITH taken AS (DELETE FROM shoveler_stream_3.queue$2 WHERE ctid = ANY (input2_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input2)
  INSERT INTO pg_temp.input$2 SELECT ((c4)::integer) AS c4, ((c5)::integer) AS c5, ((c6)::numeric(12,2)) AS c6, w FROM (SELECT d.c4 AS c4, d.c5 AS c5, d.c6 AS c6, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c4, d.c5, d.c6, () HAVING shoveler.add(w) <> 0) d;
  PERFORM shoveler_stream_3.apply_staged(false);
  RETURN;
END IF;
IF cardinality(input1_batches) = 1 AND input1 IS NULL THEN
  DELETE FROM shoveler_stream_3.queue$1 WHERE ctid = input1_batches[1] RETURNING batch INTO input1;
ELSIF cardinality(input1_batches) > 0 THEN
  WITH taken AS (DELETE FROM shoveler_stream_3.queue$1 WHERE ctid = ANY (input1_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input1)
  SELECT array_agg(ROW(d.*)::shoveler_stream_3.change$1) INTO input1 FROM (SELECT ((c1)::integer) AS c1, ((c2)::text) AS c2, w FROM (SELECT d.c1 AS c1, d.c2 AS c2, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c1, d.c2, () HAVING shoveler.add(w) <> 0) d) d;
END IF;
IF cardinality(input2_batches) = 1 AND input2 IS NULL THEN
  DELETE FROM shoveler_stream_3.queue$2 WHERE ctid = input2_batches[1] RETURNING batch INTO input2;
ELSIF cardinality(input2_batches) > 0 THEN
  WITH taken AS (DELETE FROM shoveler_stream_3.queue$2 WHERE ctid = ANY (input2_batches) RETURNING batch),
    batches AS (TABLE taken UNION ALL SELECT input2)
  SELECT array_agg(ROW(d.*)::shoveler_stream_3.change$2) INTO input2 FROM (SELECT ((c4)::integer) AS c4, ((c5)::integer) AS c5, ((c6)::numeric(12,2)) AS c6, w FROM (SELECT d.c4 AS c4, d.c5 AS c5, d.c6 AS c6, shoveler.add(w) AS w FROM (SELECT u.* FROM batches, unnest(batch) u) d GROUP BY d.c4, d.c5, d.c6, () HAVING shoveler.add(w) <> 0) d) d;
END IF;

    END IF;
    rows_in := 0 + coalesce(cardinality(input1), 0) + coalesce(cardinality(input2), 0);
    IF rows_in = 0 AND NOT false THEN RETURN; END IF;
DECLARE
loading boolean := false;
delta$1 shoveler_stream_3.delta$1[];
delta$3 shoveler_stream_3.delta$3[];
delta$5 shoveler_stream_3.delta$5[];
delta$7 shoveler_stream_3.delta$7[];
delta$8 shoveler_stream_3.delta$8[];
delta$1_adds boolean; delta$1_removes boolean;
delta$3_adds boolean; delta$3_removes boolean;
delta$5_adds boolean; delta$5_removes boolean;
delta$7_adds boolean; delta$7_removes boolean;
delta$8_adds boolean; delta$8_removes boolean;
BEGIN
IF input1 IS NOT NULL THEN
  SELECT array_agg(ROW(c7, c8, w)::shoveler_stream_3.delta$1), max(w) > 0, min(w) < 0 FROM (SELECT ((c7)::integer) AS c7, ((c8)::text) AS c8, w FROM (SELECT d.c7 AS c7, d.c8 AS c8, shoveler.add(w) AS w FROM (SELECT c1 AS c7, c2 AS c8, w FROM (SELECT * FROM unnest(input1)) d) d GROUP BY d.c7, d.c8, () HAVING shoveler.add(w) <> 0) d) d INTO delta$1, delta$1_adds, delta$1_removes;
END IF;
IF input2 IS NOT NULL OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c11)::integer) AS c11, ((coalesce(s.c18, 0) + coalesce(g.c18, 0))::bigint) AS c18, ((trim_scale(coalesce(s.c19, 0) + coalesce(g.c19, 0)))::numeric) AS c19, ((coalesce(s.c20, 0) + coalesce(g.c20, 0))::bigint) AS c20, ((coalesce(s.c21, 0) + coalesce(g.c21, 0))::bigint) AS c21, s.c11 AS old_c11, s.c18 AS old_c18, s.c19 AS old_c19, s.c20 AS old_c20, s.c21 AS old_c21, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c11, shoveler.add(w * (num_nonnulls (c10))) AS c18, sum(CASE w WHEN 1 THEN shoveler.finite (c12) WHEN -1 THEN -(shoveler.finite (c12)) ELSE w * (shoveler.finite (c12)) END) AS c19, shoveler.add(w * ((c12 = 'NaN') :: int)) AS c20, shoveler.add(w * (num_nonnulls (c12))) AS c21, coalesce((c11)::int8, '-9223372036854775808') AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT c4 AS c10, c5 AS c11, c6 AS c12, w FROM (SELECT * FROM unnest(input2)) d) d OFFSET 0) d GROUP BY c11, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_3.groups$4 s WHERE s.k = g.k AND true AND s.c11 IS NOT DISTINCT FROM g.c11 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_3.groups$4 b SET c18 = d.c18, c19 = d.c19, c20 = d.c20, c21 = d.c21, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_3.groups$4 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_3.groups$4 SELECT k, c11, c18, c19, c20, c21, n FROM c d WHERE place IS NULL AND d.n <> 0)
SELECT array_agg(ROW(c11, c18, c19, c20, c21, w)::shoveler_stream_3.delta$5), max(w) > 0, min(w) < 0 FROM (SELECT c11, c18, c19, c20, c21, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21))
    UNION ALL SELECT old_c11, old_c18, old_c19, old_c20, old_c21, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c11 IS NOT DISTINCT FROM d.c11 AND old_c18 IS NOT DISTINCT FROM d.c18 AND old_c19 IS NOT DISTINCT FROM d.c19 AND old_c20 IS NOT DISTINCT FROM d.c20 AND old_c21 IS NOT DISTINCT FROM d.c21)) d INTO delta$5, delta$5_adds, delta$5_removes;
END IF;
IF delta$5_adds OR delta$5_removes THEN
  delta$3 := delta$3 || ARRAY(SELECT ROW(c8, c18, c19, c20, c21, w)::shoveler_stream_3.delta$3 FROM (SELECT c8, CASE side WHEN 1 THEN c18 END AS c18, CASE side WHEN 1 THEN c19 END AS c19, CASE side WHEN 1 THEN c20 END AS c20, CASE side WHEN 1 THEN c21 END AS c21, d.w * b.w * side AS w FROM (SELECT * FROM unnest(delta$5)) d, LATERAL (SELECT c7, c8, b.w, b.h, b.ctid AS place FROM shoveler_stream_3.bag$2 b WHERE true AND b.k0 = (c11)::int8 AND (c11 = c7) OFFSET 0) b, (VALUES (1), (-1)) sides(side)) d);
  delta$3_adds := cardinality(delta$3) > 0;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  delta$3 := delta$3 || ARRAY(SELECT ROW(c8, c18, c19, c20, c21, w)::shoveler_stream_3.delta$3 FROM (SELECT c8, c18, c19, c20, c21, d.w AS w FROM (SELECT * FROM unnest(delta$1)) d LEFT JOIN LATERAL (SELECT c11, c18, c19, c20, c21, 1::int8 AS w, k AS h FROM shoveler_stream_3.groups$4 b WHERE b.k = (c7)::int8 AND (c11 = c7) OFFSET 0) b ON true) d);
  delta$3_adds := cardinality(delta$3) > 0;
END IF;
IF delta$1_adds OR delta$1_removes THEN
  WITH c AS MATERIALIZED (SELECT d.*, b.place FROM (SELECT *, coalesce((c7)::int8, '-9223372036854775808') AS k0, hash_record_extended(ROW(c7, c8), 0) AS h FROM (SELECT DISTINCT ON (c7) * FROM (SELECT * FROM unnest(delta$1)) d ORDER BY c7, w DESC) d) d
    LEFT JOIN LATERAL (SELECT ctid AS place FROM shoveler_stream_3.bag$2 b WHERE b.k0 = d.k0 AND true AND b.c7 IS NOT DISTINCT FROM d.c7 LIMIT 1) b ON true),
  updated AS (UPDATE shoveler_stream_3.bag$2 b SET k0 = d.k0, h = d.h, c7 = d.c7, c8 = d.c8 FROM c d WHERE b.ctid = d.place AND d.w > 0),
  deleted AS (DELETE FROM shoveler_stream_3.bag$2 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.w > 0)))
INSERT INTO shoveler_stream_3.bag$2 SELECT k0, h, c7, c8, w FROM c WHERE place IS NULL;
END IF;
IF delta$3_adds OR delta$3_removes OR loading THEN
  WITH c AS MATERIALIZED (SELECT ((g.c8)::text) AS c8, ((coalesce(s.c13, 0) + coalesce(g.c13, 0))::bigint) AS c13, ((trim_scale(coalesce(s.c14, 0) + coalesce(g.c14, 0)))::numeric) AS c14, ((coalesce(s.c15, 0) + coalesce(g.c15, 0))::bigint) AS c15, ((coalesce(s.c16, 0) + coalesce(g.c16, 0))::bigint) AS c16, s.c8 AS old_c8, s.c13 AS old_c13, s.c14 AS old_c14, s.c15 AS old_c15, s.c16 AS old_c16, s.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
    FROM (SELECT c8, shoveler.add(w * (c18)) AS c13, sum(CASE w WHEN 1 THEN c19 WHEN -1 THEN -(c19) ELSE w * (c19) END) AS c14, shoveler.add(w * (c20)) AS c15, shoveler.add(w * (c21)) AS c16, hash_record_extended(ROW(c8), 0) AS k, shoveler.add(w) AS n FROM (SELECT * FROM (SELECT ((c8)::text) AS c8, ((c18)::bigint) AS c18, ((c19)::numeric) AS c19, ((c20)::bigint) AS c20, ((c21)::bigint) AS c21, w FROM (SELECT d.c8 AS c8, d.c18 AS c18, d.c19 AS c19, d.c20 AS c20, d.c21 AS c21, shoveler.add(w) AS w FROM (SELECT * FROM unnest(delta$3)) d GROUP BY d.c8, d.c18, d.c19, d.c20, d.c21, () HAVING shoveler.add(w) <> 0) d OFFSET 0) d OFFSET 0) d GROUP BY c8, ()) g
    LEFT JOIN LATERAL (SELECT ctid AS place, * FROM shoveler_stream_3.groups$6 s WHERE s.k = g.k AND true AND s.c8 IS NOT DISTINCT FROM g.c8 LIMIT 1) s ON true),
  updated AS (UPDATE shoveler_stream_3.groups$6 b SET c13 = d.c13, c14 = d.c14, c15 = d.c15, c16 = d.c16, n = d.n FROM c d WHERE b.ctid = d.place AND d.n <> 0),
  deleted AS (DELETE FROM shoveler_stream_3.groups$6 WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT d.n <> 0))),
  inserted AS (INSERT INTO shoveler_stream_3.groups$6 SELECT k, c8, c13, c14, c15, c16, n FROM c d WHERE place IS NULL AND d.n <> 0)
SELECT array_agg(ROW(c8, c13, c14, c15, c16, w)::shoveler_stream_3.delta$7), max(w) > 0, min(w) < 0 FROM (SELECT c8, c13, c14, c15, c16, 1::int8 AS w FROM c d WHERE d.n <> 0 AND (place IS NULL OR NOT (true AND old_c8 IS NOT DISTINCT FROM d.c8 AND old_c13 IS NOT DISTINCT FROM d.c13 AND old_c14 IS NOT DISTINCT FROM d.c14 AND old_c15 IS NOT DISTINCT FROM d.c15 AND old_c16 IS NOT DISTINCT FROM d.c16))
    UNION ALL SELECT old_c8, old_c13, old_c14, old_c15, old_c16, -1 FROM c d WHERE place IS NOT NULL AND NOT (d.n <> 0 AND true AND old_c8 IS NOT DISTINCT FROM d.c8 AND old_c13 IS NOT DISTINCT FROM d.c13 AND old_c14 IS NOT DISTINCT FROM d.c14 AND old_c15 IS NOT DISTINCT FROM d.c15 AND old_c16 IS NOT DISTINCT FROM d.c16)) d INTO delta$7, delta$7_adds, delta$7_removes;
END IF;
IF delta$7_adds OR delta$7_removes THEN
  SELECT array_agg(ROW(c8, c22, c23, w)::shoveler_stream_3.delta$8), max(w) > 0, min(w) < 0 FROM (SELECT ((c8)::text) AS c8, ((c22)::bigint) AS c22, ((c23)::numeric(12,2)) AS c23, w FROM (SELECT d.c8 AS c8, d.c22 AS c22, d.c23 AS c23, shoveler.add(w) AS w FROM (SELECT c8, ((COALESCE (c13 , 0))::bigint) AS c22, (((((CASE WHEN c15 > 0 THEN 'NaN' WHEN COALESCE (c16 , 0) > 0 THEN round (c14 , 2) END) :: numeric)) :: numeric (12 , 2))::numeric(12,2)) AS c23, w FROM (SELECT * FROM unnest(delta$7)) d WHERE true) d GROUP BY d.c8, d.c22, d.c23, () HAVING shoveler.add(w) <> 0) d) d INTO delta$8, delta$8_adds, delta$8_removes;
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
    PERFORM shoveler.stop_stream('shoveler_stream_3', SQLSTATE, SQLERRM);
    RETURN;
  END;
INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('shoveler_stream_3.slot$'), statement_timestamp(), 'DIFFERENTIAL',
  rows_in, rows_out, clock_timestamp() - statement_timestamp())
ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
  rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;
END$_$;

CREATE FUNCTION shoveler_stream_3.stage() RETURNS void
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
CREATE TABLE pg_temp.input$1 OF shoveler_stream_3.change$1;
CREATE TABLE pg_temp.input$2 OF shoveler_stream_3.change$2;
END$_$;

CREATE AGGREGATE shoveler.add(bigint) (
    SFUNC = int8pl,
    STYPE = bigint,
    INITCOND = '0'
);

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.customers (
    id integer NOT NULL,
    name text,
    _deleted_at timestamp with time zone,
    _row_id bytea,
    _position bytea,
    _changed_at timestamp with time zone
)
WITH (fillfactor='80');
ALTER TABLE ONLY public.customers ALTER COLUMN id SET (pg_attver=34267656);
ALTER TABLE ONLY public.customers ALTER COLUMN name SET (pg_attver=34267656);
ALTER TABLE ONLY public.customers ALTER COLUMN _deleted_at SET (pg_attver=34267656);
ALTER TABLE ONLY public.customers ALTER COLUMN _row_id SET (pg_attver=34267656);
ALTER TABLE ONLY public.customers ALTER COLUMN _position SET (pg_attver=34267656);
ALTER TABLE ONLY public.customers ALTER COLUMN _changed_at SET (pg_attver=34267656);

CREATE TABLE public.documents (
    id integer NOT NULL,
    body text,
    _row_id bytea,
    _position bytea,
    _changed_at timestamp with time zone
)
WITH (fillfactor='80');
ALTER TABLE ONLY public.documents ALTER COLUMN id SET (pg_attver=34294616);
ALTER TABLE ONLY public.documents ALTER COLUMN body SET (pg_attver=34294616);
ALTER TABLE ONLY public.documents ALTER COLUMN _row_id SET (pg_attver=34294616);
ALTER TABLE ONLY public.documents ALTER COLUMN _position SET (pg_attver=34294616);
ALTER TABLE ONLY public.documents ALTER COLUMN _changed_at SET (pg_attver=34294616);

CREATE TABLE public.orders (
    id integer NOT NULL,
    customer integer,
    amount numeric(12,2),
    _row_id bytea,
    _position bytea,
    _changed_at timestamp with time zone
)
WITH (fillfactor='80');
ALTER TABLE ONLY public.orders ALTER COLUMN id SET (pg_attver=34352496);
ALTER TABLE ONLY public.orders ALTER COLUMN customer SET (pg_attver=34352496);
ALTER TABLE ONLY public.orders ALTER COLUMN amount SET (pg_attver=34352496);
ALTER TABLE ONLY public.orders ALTER COLUMN _row_id SET (pg_attver=34352496);
ALTER TABLE ONLY public.orders ALTER COLUMN _position SET (pg_attver=34352496);
ALTER TABLE ONLY public.orders ALTER COLUMN _changed_at SET (pg_attver=34352496);

CREATE TABLE public.orders_history (
    id integer,
    customer integer,
    amount numeric(12,2),
    _valid_from timestamp with time zone,
    _valid_to timestamp with time zone,
    _is_current boolean,
    _row_id bytea NOT NULL,
    _position bytea,
    _changed_at timestamp with time zone
);
ALTER TABLE ONLY public.orders_history ALTER COLUMN id SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN customer SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN amount SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN _valid_from SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN _valid_to SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN _is_current SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN _row_id SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN _position SET (pg_attver=34376560);
ALTER TABLE ONLY public.orders_history ALTER COLUMN _changed_at SET (pg_attver=34376560);

CREATE TABLE public.page_views (
    page text,
    _row_id bytea NOT NULL,
    _position bytea,
    _changed_at timestamp with time zone
);
ALTER TABLE ONLY public.page_views ALTER COLUMN page SET (pg_attver=34445640);
ALTER TABLE ONLY public.page_views ALTER COLUMN _row_id SET (pg_attver=34445640);
ALTER TABLE ONLY public.page_views ALTER COLUMN _position SET (pg_attver=34445640);
ALTER TABLE ONLY public.page_views ALTER COLUMN _changed_at SET (pg_attver=34445640);

CREATE TABLE public.products (
    id integer NOT NULL,
    size public.size,
    tags text[],
    added date,
    _row_id bytea,
    _position bytea,
    _changed_at timestamp with time zone
)
WITH (fillfactor='80');
ALTER TABLE ONLY public.products ALTER COLUMN id SET (pg_attver=34951136);
ALTER TABLE ONLY public.products ALTER COLUMN size SET (pg_attver=34951136);
ALTER TABLE ONLY public.products ALTER COLUMN tags SET (pg_attver=34951136);
ALTER TABLE ONLY public.products ALTER COLUMN added SET (pg_attver=34951136);
ALTER TABLE ONLY public.products ALTER COLUMN _row_id SET (pg_attver=34951136);
ALTER TABLE ONLY public.products ALTER COLUMN _position SET (pg_attver=34951136);
ALTER TABLE ONLY public.products ALTER COLUMN _changed_at SET (pg_attver=34951136);

CREATE TABLE public.regions (
    id integer NOT NULL,
    name character varying(20),
    _row_id bytea,
    _position bytea,
    _changed_at timestamp with time zone
)
WITH (fillfactor='80');
ALTER TABLE ONLY public.regions ALTER COLUMN id SET (pg_attver=34484016);
ALTER TABLE ONLY public.regions ALTER COLUMN name SET (pg_attver=34484016);
ALTER TABLE ONLY public.regions ALTER COLUMN _row_id SET (pg_attver=34484016);
ALTER TABLE ONLY public.regions ALTER COLUMN _position SET (pg_attver=34484016);
ALTER TABLE ONLY public.regions ALTER COLUMN _changed_at SET (pg_attver=34484016);

CREATE TABLE public.totals (
    name text,
    order_count bigint,
    total numeric(12,2),
    _row_id bytea
);
ALTER TABLE ONLY public.totals ALTER COLUMN name SET (pg_attver=34739744);
ALTER TABLE ONLY public.totals ALTER COLUMN order_count SET (pg_attver=34740480);
ALTER TABLE ONLY public.totals ALTER COLUMN total SET (pg_attver=34741216);
ALTER TABLE ONLY public.totals ALTER COLUMN _row_id SET (pg_attver=34741952);

CREATE TABLE shoveler.dead_letters (
    target text NOT NULL,
    wanted_name text NOT NULL,
    records bigint NOT NULL
);
ALTER TABLE ONLY shoveler.dead_letters ALTER COLUMN target SET (pg_attver=34150208);
ALTER TABLE ONLY shoveler.dead_letters ALTER COLUMN wanted_name SET (pg_attver=34150208);
ALTER TABLE ONLY shoveler.dead_letters ALTER COLUMN records SET (pg_attver=34150208);

CREATE TABLE shoveler.followed_tables (
    target text NOT NULL,
    table_schema text NOT NULL,
    table_name text NOT NULL,
    progress text NOT NULL,
    woken_by text
)
WITH (fillfactor='20');
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN target SET (pg_attver=34038792);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN table_schema SET (pg_attver=34038792);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN table_name SET (pg_attver=34038792);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN progress SET (pg_attver=34038792);
ALTER TABLE ONLY shoveler.followed_tables ALTER COLUMN woken_by SET (pg_attver=34038792);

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
ALTER TABLE ONLY shoveler.streams ALTER COLUMN id SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN table_schema SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN table_name SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN target SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN connector SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN query SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN schedule_ms SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN requested_mode SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN status SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN error SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN has_table SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN loaded SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN build SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN compiled SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN refreshed_at SET (pg_attver=33844176);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN publish SET (pg_attver=34012448);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN published_build SET (pg_attver=34015040);
ALTER TABLE ONLY shoveler.streams ALTER COLUMN published_layout SET (pg_attver=34015784);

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
ALTER TABLE ONLY shoveler.foreign_writes ALTER COLUMN target SET (pg_attver=34061984);
ALTER TABLE ONLY shoveler.foreign_writes ALTER COLUMN table_id SET (pg_attver=34061984);
ALTER TABLE ONLY shoveler.foreign_writes ALTER COLUMN snapshot_id SET (pg_attver=34061984);

CREATE TABLE shoveler.format (
    version integer NOT NULL
);
ALTER TABLE ONLY shoveler.format ALTER COLUMN version SET (pg_attver=33623432);

CREATE TABLE shoveler.handovers (
    table_id integer NOT NULL,
    handover bytea NOT NULL,
    old_row text
);
ALTER TABLE ONLY shoveler.handovers ALTER COLUMN table_id SET (pg_attver=33752008);
ALTER TABLE ONLY shoveler.handovers ALTER COLUMN handover SET (pg_attver=33752008);
ALTER TABLE ONLY shoveler.handovers ALTER COLUMN old_row SET (pg_attver=33752008);

CREATE TABLE shoveler.history_ends (
    table_id integer NOT NULL,
    probe bytea NOT NULL,
    "position" bytea NOT NULL,
    ended_at bigint NOT NULL
);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN table_id SET (pg_attver=33798792);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN probe SET (pg_attver=33798792);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN "position" SET (pg_attver=33798792);
ALTER TABLE ONLY shoveler.history_ends ALTER COLUMN ended_at SET (pg_attver=33798792);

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
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN connector SET (pg_attver=33629640);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN topic SET (pg_attver=33629640);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN partition SET (pg_attver=33629640);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN owner SET (pg_attver=33629640);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN next_offset SET (pg_attver=33629640);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN memo SET (pg_attver=33629640);
ALTER TABLE ONLY shoveler.offsets ALTER COLUMN waived_below SET (pg_attver=34111168);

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
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN stream_id SET (pg_attver=33891888);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN slot SET (pg_attver=33891888);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN started_at SET (pg_attver=33891888);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN mode SET (pg_attver=33891888);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN rows_in SET (pg_attver=33891888);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN rows_out SET (pg_attver=33891888);
ALTER TABLE ONLY shoveler.stream_refreshes ALTER COLUMN duration SET (pg_attver=33891888);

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
ALTER TABLE ONLY shoveler.stops ALTER COLUMN connector SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN topic SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN partition SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN target SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN wanted_name SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN table_name SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN last_offset SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN kind SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN parked SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN reason SET (pg_attver=34116936);
ALTER TABLE ONLY shoveler.stops ALTER COLUMN since SET (pg_attver=34116936);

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
ALTER TABLE ONLY shoveler.stream_version ALTER COLUMN version SET (pg_attver=33922544);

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
ALTER TABLE ONLY shoveler.table_progress ALTER COLUMN table_id SET (pg_attver=33702320);
ALTER TABLE ONLY shoveler.table_progress ALTER COLUMN version SET (pg_attver=33702320);
ALTER TABLE ONLY shoveler.table_progress ALTER COLUMN progress SET (pg_attver=33702320);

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
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN id SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN target SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN wanted_name SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN folded_name SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN table_schema SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN table_name SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN origin SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN version SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN definition SET (pg_attver=33656952);
ALTER TABLE ONLY shoveler.table_states ALTER COLUMN history_of SET (pg_attver=33656952);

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
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN table_id SET (pg_attver=33771744);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN probe SET (pg_attver=33771744);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN "position" SET (pg_attver=33771744);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN awaits SET (pg_attver=33771744);
ALTER TABLE ONLY shoveler.waiting_changes ALTER COLUMN change SET (pg_attver=33771744);

CREATE TABLE shoveler.watermarks (
    origin text NOT NULL,
    connector text NOT NULL,
    source_time timestamp with time zone NOT NULL,
    target text NOT NULL,
    topics text[] NOT NULL,
    partitions integer[] NOT NULL,
    offsets bigint[] NOT NULL
);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN origin SET (pg_attver=34171496);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN connector SET (pg_attver=34171496);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN source_time SET (pg_attver=34171496);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN target SET (pg_attver=34171496);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN topics SET (pg_attver=34171496);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN partitions SET (pg_attver=34171496);
ALTER TABLE ONLY shoveler.watermarks ALTER COLUMN offsets SET (pg_attver=34171496);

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
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN table_id SET (pg_attver=33728920);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN probe SET (pg_attver=33728920);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN "position" SET (pg_attver=33728920);
ALTER TABLE ONLY shoveler.tombstones ALTER COLUMN written_at SET (pg_attver=33728920);

CREATE TABLE shoveler.unpublished (
    stream_id integer NOT NULL,
    row_id bytea NOT NULL
);
ALTER TABLE ONLY shoveler.unpublished ALTER COLUMN stream_id SET (pg_attver=34019544);
ALTER TABLE ONLY shoveler.unpublished ALTER COLUMN row_id SET (pg_attver=34019544);

CREATE TABLE shoveler_stream_3."bag$2" (
    k0 bigint,
    h bigint,
    c7 integer,
    c8 text,
    w bigint,
    CONSTRAINT "bag$2_w_check" CHECK ((w > 0))
)
WITH (fillfactor='90');
ALTER TABLE ONLY shoveler_stream_3."bag$2" ALTER COLUMN k0 SET (pg_attver=34631800);
ALTER TABLE ONLY shoveler_stream_3."bag$2" ALTER COLUMN h SET (pg_attver=34631800);
ALTER TABLE ONLY shoveler_stream_3."bag$2" ALTER COLUMN c7 SET (pg_attver=34631800);
ALTER TABLE ONLY shoveler_stream_3."bag$2" ALTER COLUMN c8 SET (pg_attver=34631800);
ALTER TABLE ONLY shoveler_stream_3."bag$2" ALTER COLUMN w SET (pg_attver=34631800);

CREATE TABLE shoveler_stream_3.customers (
    id integer NOT NULL,
    name text,
    _deleted_at timestamp with time zone
);
ALTER TABLE ONLY shoveler_stream_3.customers ALTER COLUMN id SET (pg_attver=34401520);
ALTER TABLE ONLY shoveler_stream_3.customers ALTER COLUMN name SET (pg_attver=34401520);
ALTER TABLE ONLY shoveler_stream_3.customers ALTER COLUMN _deleted_at SET (pg_attver=34401520);

CREATE TABLE shoveler_stream_3."groups$4" (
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
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN k SET (pg_attver=34657120);
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN c11 SET (pg_attver=34657120);
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN c18 SET (pg_attver=34657120);
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN c19 SET (pg_attver=34657120);
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN c20 SET (pg_attver=34657120);
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN c21 SET (pg_attver=34657120);
ALTER TABLE ONLY shoveler_stream_3."groups$4" ALTER COLUMN n SET (pg_attver=34657120);

CREATE TABLE shoveler_stream_3."groups$6" (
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
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN k SET (pg_attver=34684768);
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN c8 SET (pg_attver=34684768);
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN c13 SET (pg_attver=34684768);
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN c14 SET (pg_attver=34684768);
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN c15 SET (pg_attver=34684768);
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN c16 SET (pg_attver=34684768);
ALTER TABLE ONLY shoveler_stream_3."groups$6" ALTER COLUMN n SET (pg_attver=34684768);

CREATE TABLE shoveler_stream_3.orders (
    id integer NOT NULL,
    customer integer,
    amount numeric(12,2)
);
ALTER TABLE ONLY shoveler_stream_3.orders ALTER COLUMN id SET (pg_attver=34419872);
ALTER TABLE ONLY shoveler_stream_3.orders ALTER COLUMN customer SET (pg_attver=34419872);
ALTER TABLE ONLY shoveler_stream_3.orders ALTER COLUMN amount SET (pg_attver=34419872);

CREATE VIEW shoveler_stream_3."query$" AS
 SELECT name,
    order_count,
    total
   FROM ( SELECT c.name,
            count(o.id) AS order_count,
            (sum(o.amount))::numeric(12,2) AS total
           FROM (shoveler_stream_3.customers c
             LEFT JOIN shoveler_stream_3.orders o ON ((o.customer = c.id)))
          GROUP BY c.name) query;

CREATE TABLE shoveler_stream_3."queue$1" (
    batch shoveler_stream_3."change$1"[]
);
ALTER TABLE ONLY shoveler_stream_3."queue$1" ALTER COLUMN batch SET STORAGE EXTERNAL;
ALTER TABLE ONLY shoveler_stream_3."queue$1" ALTER COLUMN batch SET (pg_attver=34597240);

CREATE TABLE shoveler_stream_3."queue$2" (
    batch shoveler_stream_3."change$2"[]
);
ALTER TABLE ONLY shoveler_stream_3."queue$2" ALTER COLUMN batch SET STORAGE EXTERNAL;
ALTER TABLE ONLY shoveler_stream_3."queue$2" ALTER COLUMN batch SET (pg_attver=34614672);

CREATE SEQUENCE shoveler_stream_3."slot$"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 1000
    CACHE 1
    CYCLE;

INSERT INTO public.customers VALUES
	(1, 'Ada', NULL, '\x01138102', '\x0006b42e0b1001000000000001bc72600000000000000003', '2027-01-10 01:36:57.94133+00'),
	(2, 'Bob', NULL, '\x01138104', '\x0006b42e0b1001000000000001bc72600000000000000004', '2027-01-10 01:36:57.94133+00'),
	(3, 'Cy', '2027-01-10 01:36:58.339155+00', '\x01138106', '\x0006b42e0b1001000000000001bc77780000000000000002', '2027-01-10 01:36:58.339155+00');

INSERT INTO public.documents VALUES
	(1, 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', '\x01138102', '\x0006b42e0b1001000000000001bc73900000000000000003', '2027-01-10 01:36:58.067257+00');

INSERT INTO public.orders VALUES
	(3, 2, 30.00, '\x01138106', '\x0006b42e0b1001000000000001bc74c00000000000000005', '2027-01-10 01:36:58.159044+00'),
	(2, 1, 21.00, '\x01138104', '\x0006b42e0b1001000000000001bc77080000000000000002', '2027-01-10 01:36:58.33028+00'),
	(4, 2, 40.00, '\x01138108', '\x0006b42e0b1001000000000001bc79180000000000000002', '2027-01-10 01:36:58.457985+00');

INSERT INTO public.orders_history VALUES
	(3, 2, 30.00, '2027-01-10 01:36:58.159044+00', NULL, true, '\x01138106', '\x0006b42e0b1001000000000001bc74c00000000000000005', '2027-01-10 01:36:58.159044+00'),
	(2, 1, 20.00, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.33028+00', false, '\x011381040006b42e0b1001000000000001bc74c00000000000000004', '\x0006b42e0b1001000000000001bc74c00000000000000004', '2027-01-10 01:36:58.159044+00'),
	(2, 1, 21.00, '2027-01-10 01:36:58.33028+00', NULL, true, '\x01138104', '\x0006b42e0b1001000000000001bc77080000000000000002', '2027-01-10 01:36:58.33028+00'),
	(1, 1, 10.00, '2027-01-10 01:36:58.159044+00', '2027-01-10 01:36:58.455449+00', false, '\x011381020006b42e0b1001000000000001bc74c00000000000000003', '\x0006b42e0b1001000000000001bc74c00000000000000003', '2027-01-10 01:36:58.159044+00'),
	(4, 2, 40.00, '2027-01-10 01:36:58.457985+00', NULL, true, '\x01138108', '\x0006b42e0b1001000000000001bc79180000000000000002', '2027-01-10 01:36:58.457985+00');

INSERT INTO public.page_views VALUES
	('home', '\x025e378e488589ac7ebf2f6719cea87aba0006b42e0b1001000000000001bc755800000000000000030000000000000000', '\x0006b42e0b1001000000000001bc75580000000000000003', '2027-01-10 01:36:58.212918+00'),
	('home', '\x025e378e488589ac7ebf2f6719cea87aba0006b42e0b1001000000000001bc755800000000000000040000000000000001', '\x0006b42e0b1001000000000001bc75580000000000000004', '2027-01-10 01:36:58.212918+00'),
	('cart', '\x02dd5bd53cdf3a369430dc11befaa402a70006b42e0b1001000000000001bc755800000000000000050000000000000002', '\x0006b42e0b1001000000000001bc75580000000000000005', '2027-01-10 01:36:58.212918+00'),
	('home', '\x025e378e488589ac7ebf2f6719cea87aba0006b42e0b1001000000000001bc798800000000000000020000000000000003', '\x0006b42e0b1001000000000001bc79880000000000000002', '2027-01-10 01:36:58.461533+00');

INSERT INTO public.products VALUES
	(1, 'large', '{t1}', '2026-01-02', '\x01138102', '\x0006b42e0b1001000000000001bc7fb80000000000000003', '2027-01-10 01:36:59.406614+00'),
	(2, 'small', '{t2}', '2026-01-03', '\x01138104', '\x0006b42e0b1001000000000001bc7fb80000000000000004', '2027-01-10 01:36:59.406614+00');

INSERT INTO public.regions VALUES
	(2, 'south', '\x01138104', '\x0006b42e0b1001000000000001bc76880000000000000004', '2027-01-10 01:36:58.302153+00');

INSERT INTO public.totals VALUES
	('Cy', 0, NULL, '\x0120437900'),
	('Bob', 2, 70.00, '\x0120426f6200'),
	('Ada', 1, 21.00, '\x012041646100');

INSERT INTO shoveler.format VALUES
	(3);

INSERT INTO shoveler.handovers VALUES
	(2, '\x0006b42e0b1001000000000001bc7a980000000000000002', '{"layout":{"name":{"schema":"public","name":"documents"},"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"body","type":"text","required":false}],"key":[0],"partitionBy":[]},"text":{"id":"AROBBA==","position":"6b42e0b100100-1bc7390-4","changedAt":852860218067257,"values":{"1":"2","2":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"},"nulls":[],"missing":[]},"sourceTypes":{"1":"int4","2":"text"}}');

INSERT INTO shoveler.history_ends VALUES
	(3, '\x0002', '\x0006b42e0b1001000000000001bc74c00000000000000000', 852860218159044),
	(3, '\x0001', '\x0006b42e0b1001000000000001bc74280000000000000002', 852860218159044),
	(3, '\x01138102', '\x0006b42e0b1001000000000001bc78600000000000000002', 852860218455449);

INSERT INTO shoveler.offsets VALUES
	('postgres-sink', '__debezium-heartbeat.shop', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 7, '{"timestamp":1799545018484,"unaudited":{"offset":5,"timestamp":1799545018273},"reader":{"previous":"PLAIN"}}', 0),
	('postgres-sink', 'shop.public.customers', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 1, '{"timestamp":1799545017981,"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.customers', 1, '355fc476-7c37-4809-9eb5-e9374d747b81', 4, '{"timestamp":1799545018437,"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.documents', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 4, '{"timestamp":1799545018525,"unaudited":{"offset":0,"timestamp":1799545018083},"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.documents', 1, '355fc476-7c37-4809-9eb5-e9374d747b81', 1, '{"timestamp":1799545018072,"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.orders', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 3, '{"timestamp":1799545018519,"unaudited":{"offset":1,"timestamp":1799545018431},"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.orders', 1, '355fc476-7c37-4809-9eb5-e9374d747b81', 4, '{"timestamp":1799545018519,"unaudited":{"offset":1,"timestamp":1799545018183},"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.page_views', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 4, '{"timestamp":1799545018520,"unaudited":{"offset":2,"timestamp":1799545018248},"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.products', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 1, '{"timestamp":1799545019424,"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.products', 1, '355fc476-7c37-4809-9eb5-e9374d747b81', 1, '{"timestamp":1799545019422,"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.regions', 0, '355fc476-7c37-4809-9eb5-e9374d747b81', 1, '{"timestamp":1799545018327,"reader":{"previous":"EVENT"}}', 0),
	('postgres-sink', 'shop.public.regions', 1, '355fc476-7c37-4809-9eb5-e9374d747b81', NULL, NULL, 0);

INSERT INTO shoveler.stream_refreshes VALUES
	(1, 1, '2027-01-10 01:37:01.226091+00', 'LOAD', 6, 3, '00:00:00.055796'),
	(1, 2, '2027-01-10 01:37:01.463459+00', 'DIFFERENTIAL', 4, 2, '00:00:00.016364'),
	(1, 3, '2027-01-10 01:37:02.322305+00', 'DIFFERENTIAL', 2, 4, '00:00:00.001032');

INSERT INTO shoveler.stream_version VALUES
	('b80e7a60-47d5-461f-94de-faccc6e72d1a');

INSERT INTO shoveler.streams OVERRIDING SYSTEM VALUE VALUES
	(1, 'public', 'totals', 'postgres', 'postgres-sink', 'SELECT name, count(o.id) AS order_count, sum(amount)::numeric(12,2) AS total FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY name', 0, 'AUTO', 'ACTIVE', NULL, true, true, 'shoveler_stream_3', '{"inputs":[{"table":{"target":"postgres","name":{"schema":"public","name":"customers"},"local":true,"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"name","type":"text","required":false},{"id":3,"name":"_deleted_at","type":"timestamptz","required":false}],"key":[1],"lineage":0},"number":1,"used":[1,2]},{"table":{"target":"postgres","name":{"schema":"public","name":"orders"},"local":true,"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"customer","type":"int4","required":false},{"id":3,"name":"amount","type":"numeric(12,2)","required":false}],"key":[1],"lineage":0},"number":2,"used":[1,2,3]}],"drifts":false,"takesNewColumns":false,"depth":0,"columns":[{"name":"name","type":"text"},{"name":"order_count","type":"bigint"},{"name":"total","type":"numeric(12,2)"}]}', '2027-01-10 01:37:02.322305+00', false, NULL, NULL);

INSERT INTO shoveler.table_progress VALUES
	(1, 1, '{"low":"6b42e0b100100-1bc7260-3","high":"6b42e0b100100-1bc7778-2","floor":"6b42e0b100100-1bc71c8-2","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc71c8-2","changedAt":852860218339155,"marks":{"shop.public.customers:1":{"position":"6b42e0b100100-1bc7778-2","offset":2,"ties":1,"replayed":0},"shop.public.customers:0":{"position":"6b42e0b100100-1bc7260-4","offset":0,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":false,"missedChanges":false,"activity":{"changes":4,"staleChanges":0,"commits":2,"commitMicros":71141,"lagMicros":3121024,"copiedRows":3,"copyStart":"6b42e0b100100-1bc71c8-2"}}'),
	(2, 1, '{"low":"6b42e0b100100-1bc7390-3","high":"6b42e0b100100-1bc7ba8-3","floor":"6b42e0b100100-1bc72f8-2","pruned":"0-0-0","inherited":"6b42e0b100100-1bc7a98-2","restated":"6b42e0b100100-1bc72f8-2","changedAt":852860218475403,"marks":{"shop.public.documents:1":{"position":"6b42e0b100100-1bc7390-3","offset":0,"ties":1,"replayed":0},"shop.public.documents:0":{"position":"6b42e0b100100-1bc7ba8-3","offset":3,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":true,"missedChanges":false,"activity":{"changes":4,"staleChanges":0,"commits":2,"commitMicros":15509,"lagMicros":3834877,"copiedRows":2,"copyStart":"6b42e0b100100-1bc72f8-2"}}'),
	(3, 3, '{"low":"6b42e0b100100-1bc74c0-3","high":"6b42e0b100100-1bc7918-2","floor":"6b42e0b100100-1bc7428-2","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc7428-2","changedAt":852860218457985,"marks":{"shop.public.orders:1":{"position":"6b42e0b100100-1bc7860-2","offset":2,"ties":1,"replayed":0},"shop.public.orders:0":{"position":"6b42e0b100100-1bc7918-2","offset":2,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":false,"missedChanges":false,"activity":{"changes":6,"staleChanges":0,"commits":3,"commitMicros":69396,"lagMicros":3805839,"copiedRows":3,"copyStart":"6b42e0b100100-1bc7428-2"}}'),
	(5, 1, '{"low":"6b42e0b100100-1bc7558-3","high":"6b42e0b100100-1bc7988-2","floor":"6b42e0b100100-1bc7558-2","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc7558-2","changedAt":852860218461533,"marks":{"shop.public.page_views:0":{"position":"6b42e0b100100-1bc7988-2","offset":3,"ties":1,"replayed":0}},"unordered":false,"copying":false,"waiting":false,"missedChanges":false,"activity":{"changes":4,"staleChanges":0,"commits":2,"commitMicros":149746,"lagMicros":3803378,"copiedRows":3,"copyStart":"6b42e0b100100-1bc7558-2"}}'),
	(7, 1, '{"low":"6b42e0b100100-1bc7fb8-3","high":"6b42e0b100100-1bc7fb8-4","floor":"0-0-0","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc7f20-2","changedAt":852860219406614,"marks":{"shop.public.products:1":{"position":"6b42e0b100100-1bc7fb8-3","offset":0,"ties":1,"replayed":0},"shop.public.products:0":{"position":"6b42e0b100100-1bc7fb8-4","offset":0,"ties":1,"replayed":0}},"unordered":false,"copying":true,"waiting":false,"missedChanges":false,"activity":{"changes":2,"staleChanges":0,"commits":1,"commitMicros":0,"lagMicros":2979819,"copiedRows":2,"copyStart":"6b42e0b100100-1bc7f20-2"}}'),
	(6, 1, '{"low":"6b42e0b100100-1bc7688-4","high":"6b42e0b100100-1bc7688-4","floor":"0-0-0","pruned":"0-0-0","inherited":"0-0-0","restated":"6b42e0b100100-1bc75f0-2","changedAt":852860218302153,"marks":{"shop.public.regions:0":{"position":"6b42e0b100100-1bc7688-4","offset":0,"ties":1,"replayed":0}},"unordered":false,"sweep":{"start":"6b42e0b100100-1bc75f0-2","changedAt":852860218302153,"ends":{"shop.public.regions:1":"6b42e0b100100-1bc7688-3"}},"copying":true,"waiting":false,"missedChanges":false,"activity":{"changes":1,"staleChanges":0,"commits":1,"commitMicros":0,"lagMicros":2713144,"copiedRows":1,"copyStart":"6b42e0b100100-1bc75f0-2"}}');

INSERT INTO shoveler.table_states OVERRIDING SYSTEM VALUE VALUES
	(1, 'postgres', '"public"."customers"', '"public"."customers"', 'public', 'customers', '{"server":"shop","database":"shop","schema":"public","table":"customers"}', 1, '{"mirror":{"name":{"schema":"public","name":"customers"},"lineage":20000,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"name","sourceType":"text","stored":{"id":2,"name":"name","type":"text","required":false}}],"identity":"KEY","key":[1],"deletedAt":{"id":3,"name":"_deleted_at","type":"timestamptz","required":false},"excluded":[],"partitionBy":[],"nextColumnId":4}}', NULL),
	(2, 'postgres', '"public"."documents"', '"public"."documents"', 'public', 'documents', '{"server":"shop","database":"shop","schema":"public","table":"documents"}', 1, '{"mirror":{"name":{"schema":"public","name":"documents"},"lineage":20200,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"body","sourceType":"text","stored":{"id":2,"name":"body","type":"text","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":3}}', NULL),
	(4, 'postgres', NULL, '"public"."orders_history"', 'public', 'orders_history', '{"server":"shop","database":"shop","schema":"public","table":"orders"}', 0, NULL, 3),
	(3, 'postgres', '"public"."orders"', '"public"."orders"', 'public', 'orders', '{"server":"shop","database":"shop","schema":"public","table":"orders"}', 3, '{"mirror":{"name":{"schema":"public","name":"orders"},"lineage":20100,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"customer","sourceType":"int4","stored":{"id":2,"name":"customer","type":"int4","required":false}},{"sourceId":3,"sourceName":"amount","sourceType":"numeric(12,2)","stored":{"id":3,"name":"amount","type":"numeric(12,2)","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":4},"history":{"name":{"schema":"public","name":"orders_history"},"columns":[{"id":4,"name":"id","type":"int4","required":false},{"id":5,"name":"customer","type":"int4","required":false},{"id":6,"name":"amount","type":"numeric(12,2)","required":false}],"feeds":[1,2,3],"active":true}}', NULL),
	(5, 'postgres', '"public"."page_views"', '"public"."page_views"', 'public', 'page_views', '{"server":"shop","database":"shop","schema":"public","table":"page_views"}', 1, '{"mirror":{"name":{"schema":"public","name":"page_views"},"lineage":20300,"columns":[{"sourceId":1,"sourceName":"page","sourceType":"text","stored":{"id":1,"name":"page","type":"text","required":false}}],"identity":"CONTENT","key":[],"excluded":[],"partitionBy":[],"nextColumnId":2}}', NULL),
	(6, 'postgres', '"public"."regions"', '"public"."regions"', 'public', 'regions', '{"server":"shop","database":"shop","schema":"public","table":"regions"}', 1, '{"mirror":{"name":{"schema":"public","name":"regions"},"lineage":20400,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"name","sourceType":"varchar(20)","stored":{"id":2,"name":"name","type":"varchar(20)","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":3}}', NULL),
	(7, 'postgres', '"public"."products"', '"public"."products"', 'public', 'products', '{"server":"shop","database":"shop","schema":"public","table":"products"}', 1, '{"mirror":{"name":{"schema":"public","name":"products"},"lineage":20600,"columns":[{"sourceId":1,"sourceName":"id","sourceType":"int4","stored":{"id":1,"name":"id","type":"int4","required":true}},{"sourceId":2,"sourceName":"size","sourceType":["ENUM","public","size","",[{"name":"small"},{"name":"large"}]],"stored":{"id":2,"name":"size","type":["ENUM","public","size","",[{"name":"small"},{"name":"large"}]],"required":false}},{"sourceId":3,"sourceName":"tags","sourceType":["ARRAY",null,"","",[{"name":"","type":"text"}]],"stored":{"id":3,"name":"tags","type":["ARRAY",null,"","",[{"name":"","type":"text"}]],"required":false}},{"sourceId":4,"sourceName":"added","sourceType":"date","stored":{"id":4,"name":"added","type":"date","required":false}}],"identity":"KEY","key":[1],"excluded":[],"partitionBy":[],"nextColumnId":5}}', NULL);

INSERT INTO shoveler.tombstones VALUES
	(3, '\x01138102', '\x0006b42e0b1001000000000001bc78600000000000000002', '2027-01-10 01:37:02.244283+00'),
	(2, '\x01138104', '\x0006b42e0b1001000000000001bc7a980000000000000002', '2027-01-10 01:37:02.244283+00');

INSERT INTO shoveler.waiting_changes VALUES
	(2, '\x01138118', '\x0006b42e0b1001000000000001bc7ba80000000000000003', '\x0006b42e0b1001000000000001bc7ba80000000000000002', '{"operation":"INSERT","row":{"layout":{"name":{"schema":"public","name":"documents"},"columns":[{"id":1,"name":"id","type":"int4","required":true},{"id":2,"name":"body","type":"text","required":false}],"key":[0],"partitionBy":[]},"text":{"id":"AROBGA==","position":"6b42e0b100100-1bc7ba8-3","changedAt":852860218475403,"values":{"1":"12"},"nulls":[],"missing":[2]},"sourceTypes":{"1":"int4","2":"text"}},"producer":"SHOVELER","handover":"6b42e0b100100-1bc7ba8-2"}');

INSERT INTO shoveler.watermarks VALUES
	('{"server":"shop","database":"shop","schema":"public","table":"customers"}', 'postgres-sink', '2027-01-10 01:36:58.346332+00', 'postgres', '{shop.public.customers,shop.public.customers}', '{0,1}', '{0,2}'),
	('{"server":"shop","database":"shop","schema":"public","table":"documents"}', 'postgres-sink', '2027-01-10 01:36:58.346332+00', 'postgres', '{shop.public.documents,shop.public.documents}', '{1,0}', '{0,0}'),
	('{"server":"shop","database":"shop","schema":"public","table":"orders"}', 'postgres-sink', '2027-01-10 01:36:58.346332+00', 'postgres', '{shop.public.orders,shop.public.orders}', '{1,0}', '{1,1}'),
	('{"server":"shop","database":"shop","schema":"public","table":"page_views"}', 'postgres-sink', '2027-01-10 01:36:58.346332+00', 'postgres', '{shop.public.page_views}', '{0}', '{2}'),
	('{"server":"shop","database":"shop","schema":"public","table":"regions"}', 'postgres-sink', '2027-01-10 01:36:58.346332+00', 'postgres', '{shop.public.regions,shop.public.regions}', '{0,1}', '{0,0}');

INSERT INTO shoveler_stream_3."bag$2" VALUES
	(1, 5034341046529411619, 1, 'Ada', 1),
	(2, -1585398252162615499, 2, 'Bob', 1),
	(3, 6056754852178717572, 3, 'Cy', 1);

INSERT INTO shoveler_stream_3."groups$4" VALUES
	(1, 1, 1, 21, 0, 1, 1),
	(2, 2, 2, 70, 0, 2, 2);

INSERT INTO shoveler_stream_3."groups$6" VALUES
	(6718139826193156155, 'Cy', 0, 0, 0, 0, 1),
	(-3983139101165111957, 'Bob', 2, 70, 0, 2, 1),
	(8142441833408886953, 'Ada', 1, 21, 0, 1, 1);












SELECT pg_catalog.setval('shoveler.stream_builds', 3, true);



SELECT pg_catalog.setval('shoveler.streams_id_seq', 2, true);



SELECT pg_catalog.setval('shoveler.table_states_id_seq', 7, true);



SELECT pg_catalog.setval('shoveler_stream_3."slot$"', 3, true);

ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.orders_history
    ADD CONSTRAINT orders_history_pkey PRIMARY KEY (_row_id);

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.page_views
    ADD CONSTRAINT page_views_pkey PRIMARY KEY (_row_id);

ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.regions
    ADD CONSTRAINT regions_pkey PRIMARY KEY (id);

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

ALTER TABLE ONLY shoveler_stream_3.customers
    ADD CONSTRAINT "key$0" PRIMARY KEY (id);

ALTER TABLE ONLY shoveler_stream_3.orders
    ADD CONSTRAINT "key$1" PRIMARY KEY (id);

CREATE INDEX totals_id_probe_idx ON public.totals USING btree (shoveler.id_probe(_row_id));

CREATE INDEX unpublished_stream_id_idx ON shoveler.unpublished USING btree (stream_id);

CREATE INDEX waiting_changes_table_id_awaits_idx ON shoveler.waiting_changes USING btree (table_id, awaits);

CREATE INDEX "bag$2_k0_idx" ON shoveler_stream_3."bag$2" USING btree (k0);

CREATE INDEX "groups$4_k_idx" ON shoveler_stream_3."groups$4" USING btree (k);

CREATE INDEX "groups$6_k_idx" ON shoveler_stream_3."groups$6" USING btree (k);

CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF status ON shoveler.streams FOR EACH ROW EXECUTE FUNCTION shoveler.streams_changed();

ALTER TABLE ONLY shoveler.table_progress
    ADD CONSTRAINT table_progress_table_id_fkey FOREIGN KEY (table_id) REFERENCES shoveler.table_states(id) ON DELETE CASCADE;

ALTER TABLE ONLY shoveler.table_states
    ADD CONSTRAINT table_states_history_of_fkey FOREIGN KEY (history_of) REFERENCES shoveler.table_states(id) ON DELETE CASCADE;
