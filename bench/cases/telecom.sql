-- Calls between phone numbers, a few of which are very busy.
CREATE TABLE phone_call AS
  SELECT i AS id, '+1555' || skewed(i, 'caller', scaled(40_000), 2.2) AS caller, '+1555' || skewed(i, 'callee', scaled(40_000), 2.2) AS callee,
         TIMESTAMP '2025-05-01' + to_seconds(uniform(i, 'time', 30 * 86_400)) AS started, 5 + skewed(i, 'length', 1_800, 3) AS seconds
  FROM range(scaled(500_000)) t(i);

-- case calls_in_a_circle everyday
SELECT a.caller, b.caller AS second, c.caller AS third, a.started
FROM phone_call a
JOIN phone_call b ON b.caller = a.callee AND b.started > a.started AND b.started - a.started < INTERVAL 6 HOUR
JOIN phone_call c ON c.caller = b.callee AND c.started > b.started AND c.started - b.started < INTERVAL 6 HOUR
WHERE c.callee = a.caller AND a.caller <> a.callee;

-- case forwarders everyday
SELECT DISTINCT incoming.callee FROM phone_call incoming
WHERE EXISTS (
  SELECT 1 FROM phone_call outgoing
  WHERE outgoing.caller = incoming.callee AND outgoing.started BETWEEN incoming.started AND incoming.started + INTERVAL 2 MINUTE);

-- case shared_contacts everyday
WITH contact AS (SELECT DISTINCT caller, callee FROM phone_call WHERE seconds > 60)
SELECT a.caller, b.caller AS other, count(*) AS shared
FROM contact a JOIN contact b ON a.callee = b.callee AND a.caller < b.caller
GROUP BY ALL HAVING shared >= 10;

-- case rumour everyday
WITH RECURSIVE told(number, heard, hops) AS (
  SELECT '+15551', TIMESTAMP '2025-05-10', 0
  UNION
  SELECT c.callee, c.started, hops + 1 FROM told JOIN phone_call c ON c.caller = told.number
  WHERE c.started > heard AND c.started < heard + INTERVAL 1 DAY AND hops < 6)
SELECT hops, count(DISTINCT number) AS numbers FROM told GROUP BY hops;

-- case calling_circles everyday
WITH RECURSIVE tie AS (
  SELECT caller AS a, callee AS b FROM phone_call WHERE seconds > 900 UNION SELECT callee, caller FROM phone_call WHERE seconds > 900),
circle(number, leader) USING KEY (number, min(leader)) AS (
  SELECT a, a FROM tie UNION SELECT tie.b, circle.leader FROM circle JOIN tie ON tie.a = circle.number)
SELECT leader, count(*) AS members FROM circle GROUP BY leader;
