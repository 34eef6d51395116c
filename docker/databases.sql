-- The source database, the Postgres target and the two DuckLake catalogs.
CREATE DATABASE market;
CREATE DATABASE mirror;
CREATE DATABASE lake;
CREATE DATABASE lake_s3;

\connect market
CREATE TABLE prices (gpu text PRIMARY KEY, hourly_price numeric(8,2) NOT NULL);
INSERT INTO prices VALUES ('B200', 5.90), ('H100', 2.40), ('A100', 1.30);
