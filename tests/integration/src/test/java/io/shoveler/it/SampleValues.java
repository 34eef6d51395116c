package io.shoveler.it;

import java.util.List;

/** Edge-case values for every built-in column type. */
final class SampleValues {
  static final String USER_TYPES_DDL =
      """
      CREATE TYPE mood AS ENUM ('sad', 'so, so', 'it''s "ok"', 'happy');
      CREATE DOMAIN price AS numeric(8,3) CHECK (VALUE > -1000);
      CREATE DOMAIN nested_price AS price;
      CREATE TYPE address AS (street text, floor int, feeling mood, tags text[]);
      CREATE TYPE float_range AS RANGE (subtype = float8)\
      """;

  /**
   * A column type and its sample values.
   *
   * @param validAsKey whether Postgres allows the type in a primary key
   * @param values distinct values in Postgres's text input format
   */
  record TypeSample(String type, boolean validAsKey, List<String> values) {}

  static final List<TypeSample> ALL =
      List.of(
          createKeySample("boolean", "t", "f"),
          createKeySample("smallint", "-32768", "0", "32767"),
          createKeySample("integer", "-2147483648", "-1", "100", "2147483647"),
          createKeySample(
              "bigint", "-9223372036854775808", "9007199254740993", "9223372036854775807"),
          createKeySample("oid", "0", "4294967295"),
          createKeySample(
              "real",
              "0.1",
              "-0",
              "NaN",
              "Infinity",
              "-Infinity",
              "1e-45",
              "3.4028235e38",
              "16777216"),
          createKeySample(
              "double precision",
              "0.1",
              "-0",
              "NaN",
              "Infinity",
              "-Infinity",
              "5e-324",
              "1.7976931348623157e308",
              "1e23",
              "2e-5"),
          createKeySample(
              "numeric",
              "5",
              "0.1234567890123456789012345",
              "1e40",
              "-0.5",
              "1.500",
              "NaN",
              "Infinity",
              "-Infinity",
              "1e-300"),
          createKeySample("numeric(10,2)", "0", "-99999999.99", "12.3"),
          createKeySample(
              "numeric(38,10)", "9999999999999999999999999999.9999999999", "-0.0000000001"),
          createKeySample(
              "numeric(50,5)", "123456789012345678901234567890123456789012345.00001", "NaN"),
          createKeySample("numeric(3,-2)", "12300", "-100"),
          createKeySample("numeric(2,5)", "0.00012"),
          createKeySample("money", "0", "-92233720368547758.08", "1234.56"),
          createKeySample(
              "text",
              "",
              " ",
              "naïve 日本語 🦆",
              "it's \"q\" \\x41 \\",
              "tab\tline\nbreak\r",
              "NULL",
              "\u0001",
              "__debezium_unavailable_value"),
          createKeySample("varchar(5)", "abc  ", "ééééé"),
          createKeySample("char(4)", "a", " a", "a\t"),
          createKeySample("\"char\"", "a", "\\377"),
          createKeySample("name", "pg_class", "Ü"),
          createKeySample("bytea", "", "\\x00", "\\x00ff015c2722"),
          createKeySample(
              "uuid",
              "00000000-0000-0000-0000-000000000000",
              "7fffffff-ffff-ffff-ffff-ffffffffffff",
              "ffffffff-ffff-ffff-ffff-ffffffffffff"),
          createKeySample(
              "date",
              "2024-02-29",
              "1582-10-10",
              "0044-03-15 BC",
              "0001-12-31 BC",
              "4713-01-01 BC",
              "12345-12-31",
              "5874897-12-31",
              "infinity",
              "-infinity"),
          createKeySample("time", "00:00", "12:30:00.000001", "24:00:00"),
          createKeySample("time(2)", "23:59:59.99", "24:00"),
          createKeySample(
              "timetz", "12:30:00.5+05:30", "07:00:00.5+00", "00:00:00+15:59", "24:00:00-01:02:03"),
          createKeySample(
              "timestamp",
              "2024-03-31 02:30:00.123456",
              "1969-12-31 23:59:59.999999",
              "0044-03-15 11:00:00.000001 BC",
              "99999-01-01 00:00",
              "infinity",
              "-infinity"),
          createKeySample(
              "timestamp(3)", "1969-12-31 23:59:59.999", "1500-01-01 00:00:01", "infinity"),
          createKeySample(
              "timestamptz",
              "2024-10-27 02:30:00.123456+02",
              "1883-01-01 00:00+00",
              "0044-03-15 11:00:00+00 BC",
              "10000-01-01 00:00+00",
              "infinity",
              "-infinity"),
          createKeySample(
              "interval",
              "1 month 2 days 3 seconds",
              "-1 year",
              "1 month -1 day 00:00:00.000001",
              "-100:00:00.5",
              "0",
              "178000000 years",
              "infinity",
              "-infinity"),
          createKeySample("interval day to second(2)", "1 day 00:00:01.25"),
          createKeySample("interval year", "3 years"),
          createKeySample("bit(1)", "0", "1"),
          createKeySample("bit(10)", "0000000001", "1000000000"),
          createKeySample("varbit", "", "0", "00", "0010", "1"),
          createKeySample(
              "inet",
              "10.0.0.1",
              "10.0.0.1/8",
              "10.0.0.0/24",
              "9.255.0.0/16",
              "::1",
              "::ffff:1.2.3.4",
              "2001:db8::1/64"),
          createKeySample("cidr", "10.0.0.0/8", "10.0.0.0/9", "::/0"),
          createKeySample("macaddr", "08:00:2b:01:02:03", "ff:00:00:00:00:00"),
          createKeySample("macaddr8", "08:00:2b:01:02:03:04:05"),
          createNonKeySample(
              "json", "{\"b\": 1,  \"a\": [1.50, null], \"a\": 2}", "null", "\"\\u0000\"", "1e999"),
          createKeySample("jsonb", "{\"a\": [1, 2.50, null], \"é\": \"🦆\"}", "null"),
          createNonKeySample("jsonpath", "$.a[*] ? (@ > 1)"),
          createNonKeySample("xml", "<a b=\"c\">é</a>", "text"),
          createKeySample("tsvector", "'a':1A 'b'"),
          createKeySample("tsquery", "a & !b"),
          createKeySample("pg_lsn", "0/0", "F/10", "10/F", "FFFFFFFF/FFFFFFFF"),
          createKeySample("tid", "(0,1)", "(9,2)", "(10,1)"),
          createKeySample("xid8", "9", "18446744073709551615"),
          createNonKeySample("xid", "42"),
          createNonKeySample("pg_snapshot", "10:20:10,14"),
          createNonKeySample("regclass", "pg_class"),
          createNonKeySample("int2vector", "1 2"),
          createNonKeySample("point", "(1.5,-0)", "(NaN,1e300)"),
          createNonKeySample("line", "{1,2,3}"),
          createNonKeySample("lseg", "[(0,0),(1,1)]"),
          createNonKeySample("box", "(1,1),(0,0)"),
          createNonKeySample("path", "[(0,0),(1,1)]", "((0,0),(1,1))"),
          createNonKeySample("polygon", "((0,0),(1,1),(1,0))"),
          createNonKeySample("circle", "<(1,2),3>"),
          createKeySample("int4range", "empty", "[1,5)", "[1,)", "(,3)", "(,)", "[10,11)"),
          createKeySample("numrange", "(1.50,2]", "[1.5,2]", "[1.5,2)", "[-Infinity,NaN]"),
          createKeySample(
              "tstzrange", "[\"2024-01-01 00:00+00\",infinity)", "(,\"0044-03-15 00:00+00 BC\"]"),
          createKeySample("daterange", "[2024-01-01,2024-02-01)"),
          createKeySample("int8multirange", "{}", "{[1,3),[5,)}", "{[1,3)}", "{[1,10)}"),
          createKeySample("float_range", "[0.5,1.5)"),
          createNonKeySample("float_multirange", "{[0.5,1.5)}"),
          createNonKeySample("mood", "sad", "so, so", "it's \"ok\""),
          createKeySample("nested_price", "-1.5", "12345.678"),
          createNonKeySample(
              "address",
              "(\"1, \"\"Main\"\" St\",,sad,\"{a,NULL}\")",
              "(,,,)",
              "(\"\",0,happy,{})"),
          createKeySample("integer[]", "{}", "{1,NULL,3}", "{1}", "{1,2}", "{10}", "{NULL}"),
          createKeySample(
              "text[]",
              "{\"\",NULL,\"NULL\",\" pad \",\"a,b\",\"{x}\",\"it's\",\"q\\\"\\\\\",🦆}",
              "{a}"),
          createNonKeySample("float8[]", "{1,NaN,-Infinity,-0,1e23,1e15,0.0001}"),
          createNonKeySample("real[]", "{1,0.1,1e6}"),
          createNonKeySample("boolean[]", "{t,f,NULL}"),
          createNonKeySample("numeric[]", "{1.50,NaN,1e30}"),
          createNonKeySample("numeric(6,2)[]", "{1.5,NULL}"),
          createNonKeySample("bytea[]", "{\"\\\\x00ff\",\"\\\\x\",NULL}"),
          createNonKeySample("uuid[]", "{ffffffff-ffff-ffff-ffff-ffffffffffff,NULL}"),
          createNonKeySample("date[]", "{2024-01-01,infinity,\"0044-03-15 BC\"}"),
          createNonKeySample("timestamptz[]", "{\"2024-01-01 10:00:00.5+00\",-infinity}"),
          createNonKeySample("timestamp[]", "{\"2024-01-01 10:00:00\"}"),
          createNonKeySample("char(3)[]", "{a}"),
          createNonKeySample("jsonb[]", "{\"{\\\"a\\\": 1}\",NULL}"),
          createNonKeySample("interval[]", "{\"1 mon\",\"-00:00:01\"}"),
          createNonKeySample("money[]", "{1.50,\"$1,000.00\"}"),
          createNonKeySample("box[]", "{(1,1),(0,0);(2,2),(1,1)}"),
          createNonKeySample("mood[]", "{sad,NULL,\"so, so\"}"),
          createNonKeySample("address[]", "{\"(a,1,sad,{})\",NULL}"),
          createKeySample(
              "integer[][]",
              "{{1,2},{3,NULL}}",
              "[0:1]={1,2}",
              "{1,2}",
              "{{1,2}}",
              "{{{1}},{{2}}}",
              "{}"));

  private SampleValues() {}

  private static TypeSample createKeySample(String type, String... values) {
    return new TypeSample(type, true, List.of(values));
  }

  private static TypeSample createNonKeySample(String type, String... values) {
    return new TypeSample(type, false, List.of(values));
  }
}
