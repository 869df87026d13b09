-- Patients, some of them registered twice, with their stays and prescriptions.
CREATE TABLE patient AS
  SELECT i AS id, 'name' || skewed(i, 'name', scaled(3_000), 2) AS surname, DATE '1940-01-01' + uniform(i, 'born', 25_000) AS born,
         CASE WHEN i % 7 > 0 THEN '+49 ' || uniform(i, 'phone', scaled(400_000)) END AS phone
  FROM range(scaled(20_000)) t(i);
CREATE TABLE stay AS
  SELECT *, admitted + 1 + skewed(id, 'nights', 20, 2) AS discharged FROM (
    SELECT i AS id, uniform(i, 'patient', scaled(20_000))::BIGINT AS patient_id, 'Ward ' || uniform(i, 'ward', scaled(120)) AS ward,
           DATE '2020-01-01' + uniform(i, 'day', 1_800) AS admitted
    FROM range(scaled(150_000)) t(i));
CREATE TABLE prescription AS
  SELECT i AS id, skewed(i, 'patient', scaled(20_000), 1.5)::BIGINT AS patient_id, 'drug ' || skewed(i, 'drug', 400, 2) AS drug,
         DATE '2020-01-01' + uniform(i, 'day', 1_800) AS issued
  FROM range(scaled(600_000)) t(i);

-- case ward_contacts everyday
SELECT a.patient_id, count(DISTINCT b.patient_id) AS contacts
FROM stay a JOIN stay b ON a.ward = b.ward AND a.patient_id <> b.patient_id
WHERE a.admitted < b.discharged AND b.admitted < a.discharged
GROUP BY a.patient_id;

-- case drugs_taken_together everyday
SELECT a.drug, b.drug AS other, count(DISTINCT a.patient_id) AS patients
FROM prescription a JOIN prescription b ON a.patient_id = b.patient_id AND a.drug < b.drug AND abs(a.issued - b.issued) <= 30
GROUP BY ALL HAVING count(DISTINCT a.patient_id) >= 25;

-- case possible_duplicates everyday
SELECT a.id, b.id AS duplicate FROM patient a, patient b
WHERE a.id < b.id AND (a.phone = b.phone OR a.surname = b.surname AND a.born = b.born);

-- case patient_summary everyday
SELECT p.id, count(DISTINCT s.ward) AS wards, count(DISTINCT r.drug) AS drugs, max(s.discharged) AS last_seen
FROM patient p LEFT JOIN stay s ON s.patient_id = p.id LEFT JOIN prescription r ON r.patient_id = p.id
GROUP BY p.id;

-- case nights_by_decade unsuited
SELECT year(born) // 10 * 10 AS decade, ward, sum(discharged - admitted) AS nights
FROM stay JOIN patient ON patient.id = stay.patient_id GROUP BY ALL;
