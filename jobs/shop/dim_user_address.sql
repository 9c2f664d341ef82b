-- One row per address, as the source has it now.
CREATE DATABASE IF NOT EXISTS dw;

CREATE TABLE IF NOT EXISTS dw.dim_user_address (
  address_id   BIGINT,
  user_id      BIGINT,
  user_name    STRING,
  other_name   STRING COMMENT 'What the user calls the address',
  user_phone   STRING,
  area_id_path STRING,
  area_id      INT,
  user_address STRING,
  is_default   TINYINT,
  data_flag    TINYINT,
  create_time  TIMESTAMP
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET
TBLPROPERTIES ('daylake.retain' = '30');

INSERT OVERWRITE TABLE dw.dim_user_address PARTITION (dt = '${dt}')
SELECT address_id, user_id, user_name, other_name, user_phone, area_id_path, area_id, user_address,
       is_default, data_flag, create_time
FROM ods.user_address;
