-- Sums weights and counts as bigint. The built-in sum(bigint) converts to numeric.
CREATE AGGREGATE shoveler.add(bigint) (SFUNC = int8pl, STYPE = bigint, INITCOND = '0');

-- Returns the same bytes as id_part(numeric), but is faster.
CREATE FUNCTION shoveler.id_part(x bigint) RETURNS bytea LANGUAGE plpgsql IMMUTABLE STRICT AS $$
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
