-- A sum is stored as two accumulators, and a value is retracted from both by subtraction. The first is
-- the exact sum of the finite values. The second, tally, packs counters of 19 digits each. From the
-- right, they count NaNs, positive infinities, negative infinities, and values of scale 0, 1, 2, etc.

CREATE FUNCTION shoveler.finite(x numeric) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN CASE WHEN scale(x) IS NOT NULL THEN x END;

CREATE FUNCTION shoveler.tally(x numeric) RETURNS numeric LANGUAGE sql STABLE
RETURN CASE scale(x) WHEN 0 THEN 1e57 WHEN 2 THEN 1e95 WHEN 4 THEN 1e133 ELSE
  CASE WHEN scale(x) IS NOT NULL THEN ('1e' || (19 * (3 + least(scale(x), 6000)))::text)::numeric
    WHEN x = 'NaN' THEN 1 WHEN x > 0 THEN 1e19 WHEN x < 0 THEN 1e38 END END;

-- Returns the exact value of x. A cast to numeric would round it to 15 digits.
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

-- Like the built-in sum, the result has the maximum scale of the summed values.
CREATE FUNCTION shoveler.sum_of(total numeric, tally numeric) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  RETURN CASE WHEN tally = 0 THEN NULL
    WHEN tally % 1e57 = 0 THEN round(total, greatest(scale(total), (length(tally::text) - 1) / 19 - 3))
    WHEN tally % 1e38 = 0 THEN '-Infinity'
    WHEN tally % 1e19 = 0 AND tally % 1e57 < 1e38 THEN 'Infinity'
    ELSE 'NaN' END;
END $$;
