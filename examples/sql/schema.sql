-- A small shop's database, and a role that may only read it. As a superuser:
--   createdb shop && psql shop -v password="$DB_PASSWORD" -f schema.sql

CREATE TABLE products (
    sku text PRIMARY KEY,
    name text NOT NULL,
    price numeric(10, 2) NOT NULL,
    tags text[] NOT NULL
);

CREATE TABLE orders (
    id bigint PRIMARY KEY,
    customer_id text NOT NULL,
    sku text NOT NULL REFERENCES products,
    status text NOT NULL,
    placed_at timestamptz NOT NULL
);
CREATE INDEX ON orders (customer_id, placed_at);

INSERT INTO products VALUES
    ('007', 'Electric kettle', 1990.50, '{kitchen,electric}'),
    ('012', 'Teapot', 850.00, '{kitchen,gift}'),
    ('031', 'Desk lamp', 2400.00, '{office,electric}');

INSERT INTO orders VALUES
    (1042, '7', '007', 'shipped', '2026-12-20 12:30+03'),
    (1043, '7', '012', 'packing', '2026-12-28 09:00+03'),
    (1044, '8', '031', 'delivered', '2026-12-01 18:15+03');

CREATE ROLE shop_reader LOGIN PASSWORD :'password';
GRANT SELECT ON products, orders TO shop_reader;
