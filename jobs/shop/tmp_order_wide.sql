-- Every order created up to the end of the business date.
CREATE DATABASE IF NOT EXISTS dw;

CREATE TABLE IF NOT EXISTS dw.tmp_order_wide (
  order_id         BIGINT,
  order_status     TINYINT,
  pay_type         TINYINT,
  user_id          BIGINT,
  user_address_id  BIGINT,
  pay_time         TIMESTAMP,
  pay_money        DECIMAL(11,2),
  create_time      TIMESTAMP
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET
TBLPROPERTIES ('daylake.retain' = '1');

INSERT OVERWRITE TABLE dw.tmp_order_wide PARTITION (dt = '${dt}')
SELECT order_id, order_status, pay_type, user_id, user_address_id, pay_time, total_money AS pay_money, create_time
FROM ods.orders
WHERE day_id <= '${dt}';
