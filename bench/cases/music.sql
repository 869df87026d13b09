-- A streaming service: who played and liked which track, and when.
CREATE TABLE track AS
  SELECT i AS id, 'Track ' || i AS title, skewed(i, 'artist', scaled(1_500), 1.5) AS artist_id,
         ['rock', 'jazz', 'pop', 'folk', 'techno', 'soul'][1 + uniform(i, 'genre', 6)] AS genre
  FROM range(scaled(20_000)) t(i);
CREATE TABLE play AS
  SELECT i AS id, skewed(i, 'listener', scaled(8_000), 1.5) AS listener_id, skewed(i, 'track', scaled(20_000), 2.5)::BIGINT AS track_id,
         TIMESTAMP '2025-03-01' + to_seconds(uniform(i, 'time', 60 * 86_400)) AS played_at, 20 + uniform(i, 'length', 300) AS seconds
  FROM range(scaled(600_000)) t(i);
CREATE TABLE liked AS SELECT DISTINCT listener_id, track_id FROM play WHERE seconds > 160;

-- case also_liked everyday
SELECT track_id, suggestion, fans FROM (
  SELECT a.track_id, b.track_id AS suggestion, count(*) AS fans,
         row_number() OVER (PARTITION BY a.track_id ORDER BY count(*) DESC, b.track_id) AS place
  FROM liked a JOIN liked b USING (listener_id) WHERE a.track_id != b.track_id GROUP BY a.track_id, b.track_id)
WHERE place <= 3;

-- case similar_artists everyday
WITH taste AS (
  SELECT listener_id, artist_id, count(*) AS plays FROM play JOIN track ON track.id = play.track_id GROUP BY ALL)
SELECT a.artist_id, b.artist_id AS other, sum(a.plays * b.plays) AS score
FROM taste a JOIN taste b ON a.listener_id = b.listener_id AND a.artist_id < b.artist_id
GROUP BY 1, 2 ORDER BY score DESC, 1, 2 LIMIT 100;

-- case plays_in_last_week everyday
SELECT p.id, count(*) AS plays, sum(earlier.seconds) AS seconds
FROM play p JOIN play earlier
  ON earlier.listener_id = p.listener_id AND earlier.played_at BETWEEN p.played_at - INTERVAL 7 DAY AND p.played_at
GROUP BY p.id;

-- case next_genre everyday
SELECT first.genre, second.genre AS next_genre, count(*) AS times
FROM play a JOIN play b ON a.listener_id = b.listener_id
JOIN track first ON first.id = a.track_id JOIN track second ON second.id = b.track_id
WHERE b.played_at > a.played_at AND b.played_at <= a.played_at + INTERVAL 30 MINUTE
GROUP BY ALL;

-- case weekly_retention everyday
SELECT date_trunc('week', a.played_at) AS week, count(DISTINCT a.listener_id) AS returning_listeners
FROM play a JOIN play b ON b.listener_id = a.listener_id AND date_diff('day', a.played_at, b.played_at) BETWEEN 7 AND 13
GROUP BY week;

-- case plays_by_genre unsuited
SELECT genre, count(*), sum(seconds) FROM play JOIN track ON track.id = play.track_id GROUP BY genre;

-- case latest_of_one_listener unsuited
SELECT title, played_at FROM play JOIN track ON track.id = play.track_id
WHERE listener_id = 77 ORDER BY played_at DESC, play.id LIMIT 20;

-- case fans_of_one_track unsuited
SELECT b.track_id, count(*) AS fans FROM liked a JOIN liked b USING (listener_id) WHERE a.track_id = 150 GROUP BY 1;
