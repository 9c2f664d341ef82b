-- One row per user created up to the business date.
CREATE DATABASE IF NOT EXISTS dw;

CREATE TABLE IF NOT EXISTS dw.dim_user (
  user_id    BIGINT,
  login_name STRING,
  user_sex   TINYINT
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET
TBLPROPERTIES ('daylake.retain' = '30');

INSERT OVERWRITE TABLE dw.dim_user PARTITION (dt = '${dt}')
SELECT user_id, login_name, user_sex
FROM ods.users
WHERE to_date(create_time) <= DATE '${dt}';
