-- One row per user who has ordered. The net_ columns leave out returned and rejected orders.
-- Ties for the most used address or pay type go to the smaller id.
CREATE DATABASE IF NOT EXISTS ads;

CREATE TABLE IF NOT EXISTS ads.user_order_stats (
  user_id                BIGINT,
  first_order_time       TIMESTAMP,
  last_order_time        TIMESTAMP,
  days_since_first_order INT,
  days_since_last_order  INT,
  order_count            BIGINT,
  order_amount           DECIMAL(21,2),
  min_order_amount       DECIMAL(11,2),
  max_order_amount       DECIMAL(11,2),
  avg_order_amount       DECIMAL(11,2),
  order_count_30         BIGINT,
  order_amount_30        DECIMAL(21,2),
  net_order_count_30     BIGINT,
  net_order_amount_30    DECIMAL(21,2),
  order_count_60         BIGINT,
  order_amount_60        DECIMAL(21,2),
  net_order_count_60     BIGINT,
  net_order_amount_60    DECIMAL(21,2),
  order_count_90         BIGINT,
  order_amount_90        DECIMAL(21,2),
  net_order_count_90     BIGINT,
  net_order_amount_90    DECIMAL(21,2),
  order_count_180        BIGINT,
  order_amount_180       DECIMAL(21,2),
  net_order_count_180    BIGINT,
  net_order_amount_180   DECIMAL(21,2),
  early_order_count      BIGINT,
  morning_order_count    BIGINT,
  noon_order_count       BIGINT,
  afternoon_order_count  BIGINT,
  evening_order_count    BIGINT,
  home_order_count       BIGINT,
  work_order_count       BIGINT,
  school_order_count     BIGINT,
  most_used_address_id   BIGINT,
  most_used_pay_type     TINYINT
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET;

WITH orders AS (
  SELECT *, if(order_status IN (${returned_statuses}), 0, 1) AS kept
  FROM dw.fact_order_wide
  WHERE dt = '${dt}'
),
totals AS (
  SELECT user_id,
         min(create_time) AS first_order_time,
         max(create_time) AS last_order_time,
         datediff('${dt}', min(create_time)) AS days_since_first_order,
         datediff('${dt}', max(create_time)) AS days_since_last_order,
         count(*) AS order_count,
         sum(pay_money) AS order_amount,
         min(pay_money) AS min_order_amount,
         max(pay_money) AS max_order_amount,
         sum(pay_money) / count(pay_money) AS avg_order_amount,
         sum(flag30) AS order_count_30,
         sum(if(flag30 = 1, pay_money, 0)) AS order_amount_30,
         sum(flag30 * kept) AS net_order_count_30,
         sum(if(flag30 * kept = 1, pay_money, 0)) AS net_order_amount_30,
         sum(flag60) AS order_count_60,
         sum(if(flag60 = 1, pay_money, 0)) AS order_amount_60,
         sum(flag60 * kept) AS net_order_count_60,
         sum(if(flag60 * kept = 1, pay_money, 0)) AS net_order_amount_60,
         sum(flag90) AS order_count_90,
         sum(if(flag90 = 1, pay_money, 0)) AS order_amount_90,
         sum(flag90 * kept) AS net_order_count_90,
         sum(if(flag90 * kept = 1, pay_money, 0)) AS net_order_amount_90,
         sum(flag180) AS order_count_180,
         sum(if(flag180 = 1, pay_money, 0)) AS order_amount_180,
         sum(flag180 * kept) AS net_order_count_180,
         sum(if(flag180 * kept = 1, pay_money, 0)) AS net_order_amount_180,
         sum(if(flag_time_bucket = '凌晨', 1, 0)) AS early_order_count,
         sum(if(flag_time_bucket = '上午', 1, 0)) AS morning_order_count,
         sum(if(flag_time_bucket = '中午', 1, 0)) AS noon_order_count,
         sum(if(flag_time_bucket = '下午', 1, 0)) AS afternoon_order_count,
         sum(if(flag_time_bucket = '晚上', 1, 0)) AS evening_order_count,
         sum(if(other_name = '家里', 1, 0)) AS home_order_count,
         sum(if(other_name = '单位', 1, 0)) AS work_order_count,
         sum(if(other_name = '学校', 1, 0)) AS school_order_count
  FROM orders
  GROUP BY user_id
),
addresses AS (
  SELECT user_id, user_address_id,
         row_number() OVER (PARTITION BY user_id ORDER BY count(*) DESC, user_address_id) AS place
  FROM orders
  WHERE user_address_id IS NOT NULL
  GROUP BY user_id, user_address_id
),
pay_types AS (
  SELECT user_id, pay_type,
         row_number() OVER (PARTITION BY user_id ORDER BY count(*) DESC, pay_type) AS place
  FROM orders
  WHERE pay_type IS NOT NULL
  GROUP BY user_id, pay_type
)
INSERT OVERWRITE TABLE ads.user_order_stats PARTITION (dt = '${dt}')
SELECT t.*, a.user_address_id AS most_used_address_id, p.pay_type AS most_used_pay_type
FROM totals t
LEFT JOIN addresses a ON t.user_id = a.user_id AND a.place = 1
LEFT JOIN pay_types p ON t.user_id = p.user_id AND p.place = 1;
