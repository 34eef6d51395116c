-- The source's offset holds the OIDs of each table and of its pg_publication_rel row.
-- set_next_oid makes them the same on every new server.
CREATE FUNCTION pg_temp.set_next_oid(next_oid oid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  WHILE pg_nextoid('pg_class', 'oid', 'pg_class_oid_index')::int8 + 1 < next_oid::int8 LOOP
  END LOOP;
END $$;

SELECT pg_temp.set_next_oid(20000);
CREATE TABLE customers (id int PRIMARY KEY, name text);

SELECT pg_temp.set_next_oid(20100);
CREATE TABLE orders (id int PRIMARY KEY, customer int, amount numeric(12,2));

SELECT pg_temp.set_next_oid(20200);
CREATE TABLE documents (id int PRIMARY KEY, body text);
ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;

SELECT pg_temp.set_next_oid(20300);
CREATE TABLE page_views (page text);
ALTER TABLE page_views REPLICA IDENTITY FULL;

SELECT pg_temp.set_next_oid(20400);
CREATE TABLE regions (id int PRIMARY KEY, name varchar(20));

SELECT pg_temp.set_next_oid(20500);
CREATE TYPE size AS ENUM ('small', 'large');

SELECT pg_temp.set_next_oid(20600);
CREATE TABLE products (id int PRIMARY KEY, size size, tags text[], added date);

SELECT pg_temp.set_next_oid(20700);
CREATE PUBLICATION shoveler_shop
  FOR TABLE customers, orders, documents, page_views, regions, products
  WITH (publish_via_partition_root = true);
