-- The SQL equivalent of io.shoveler.core.RowIdEncoder, for keys computed in Postgres: see docs/row-ids.md.
-- Each id_part returns a value's tag and payload, or NULL for NULL.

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

-- Interval comparison uses 360 days per year, but extract(epoch) uses 365.25.
CREATE FUNCTION shoveler.id_part(x interval) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN shoveler.id_part(
  extract(epoch FROM x) - CASE WHEN isfinite(x) THEN extract(year FROM x) * 453600 ELSE 0 END);
