-- A forum: unique keys, foreign keys with few and with very frequent values, a tree and a graph.
CREATE MACRO chance(i, salt) AS hash(hash(i, salt)) / 2 ** 64;
CREATE MACRO pick(i, salt, n, skew) AS (floor(n * pow(chance(i, salt), skew))::BIGINT * 7_919 % n)::INTEGER;
CREATE MACRO amount(i, salt, most) AS floor(pow(most, pow(chance(i, salt), 2)))::INTEGER - 1;
CREATE MACRO moment(share) AS TIMESTAMP '2020-01-01' + to_seconds((share * 1_500 * 86_400)::BIGINT);

CREATE TABLE member AS
  SELECT i::INTEGER AS id, 'member ' || i AS name, pick(i, 'kind', 30, 2) AS kind, amount(i, 'score', 50_000) AS score,
         moment(i / 100_000) AS created, (i * chance(i, 'sponsor'))::INTEGER - 1 AS sponsor
  FROM range(100_000) t(i);
CREATE TABLE post AS
  SELECT i::INTEGER AS id, pick(i, 'author', 100_000, 2) AS member, pick(i, 'kind', 5, 2) AS kind, amount(i, 'score', 500) AS score,
         moment(i / 500_000) AS created, (i * chance(i, 'parent'))::INTEGER - 1 AS parent
  FROM range(500_000) t(i);
CREATE TABLE remark AS
  SELECT pick(i, 'post', 500_000, 1.3) AS post, pick(i, 'member', 100_000, 2) AS member, pick(i, 'kind', 3, 1) AS kind,
         amount(i, 'score', 100) AS score, moment(i / 1_000_000) AS created
  FROM range(1_000_000) t(i);
CREATE TABLE vote AS
  SELECT pick(i, 'voted', 500_000, 1.5) AS post, pick(i, 'voter', 100_000, 1) AS member, pick(i, 'kind', 15, 3) AS kind,
         amount(i, 'score', 10) AS score, moment(chance(i, 'created')) AS created
  FROM range(2_000_000) t(i);
CREATE TABLE badge AS
  SELECT pick(i, 'owner', 100_000, 1.5) AS member, pick(i, 'kind', 100, 2) AS kind, amount(i, 'score', 5) AS score,
         moment(i / 200_000) AS created
  FROM range(200_000) t(i);
CREATE TABLE follow AS
  SELECT pick(i, 'follower', 100_000, 1) AS member, pick(i, 'followed', 100_000, 2) AS followed, pick(i, 'kind', 4, 1) AS kind,
         1 + amount(i, 'score', 20) AS score, moment(chance(i, 'created')) AS created
  FROM range(800_000) t(i);
