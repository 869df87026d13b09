-- A day's timetable between stations, and a grid of tracks with their lengths.
CREATE TABLE train AS
  SELECT *, departs + to_minutes(20 + uniform(id, 'ride', 100)) AS arrives FROM (
    SELECT i AS id, 'Station ' || skewed(i, 'from', scaled(600), 1.5) AS origin, 'Station ' || skewed(i, 'to', scaled(600), 1.5) AS destination,
           TIMESTAMP '2025-06-02 05:00' + to_minutes(uniform(i, 'time', 1_000)) AS departs, (5 + uniform(i, 'fare', 6_000) / 100)::DECIMAL(10, 2) AS fare
    FROM range(scaled(60_000)) t(i));
CREATE TABLE rail AS
  SELECT i AS here, i + step AS there, 100 + uniform(i + i + step, 'length', 900) AS metres
  FROM range(scaled(250_000)) t(i), (VALUES (-500), (-1), (1), (500)) s(step) WHERE i + step BETWEEN 0 AND scaled(250_000) - 1;

-- case cheapest_connections everyday
WITH RECURSIVE journey AS (
  SELECT destination, arrives, fare AS total, [origin, destination] AS stops FROM train WHERE origin = 'Station 3'
  UNION ALL
  SELECT t.destination, t.arrives, j.total + t.fare, j.stops || [t.destination]
  FROM journey j JOIN train t ON t.origin = j.destination AND t.departs BETWEEN j.arrives + INTERVAL 5 MINUTE AND j.arrives + INTERVAL 90 MINUTE
  WHERE len(j.stops) < 5 AND t.destination NOT IN j.stops)
SELECT stops, total, arrives FROM journey WHERE destination = 'Station 5' ORDER BY total, arrives, stops LIMIT 10;

-- case distance_to_one_depot everyday
WITH RECURSIVE reached(point, distance) USING KEY (point, min(distance)) AS (
  SELECT 1_250::BIGINT, 0 UNION SELECT there, distance + metres FROM reached JOIN rail ON here = point)
SELECT distance FROM reached WHERE point = 2_300;
