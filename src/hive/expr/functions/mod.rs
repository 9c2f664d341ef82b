//! The operators and scalar functions, by family.

pub mod arithmetic;
mod bits;
mod collections;
mod comparison;
pub mod conditional;
mod date_patterns;
mod dates;
mod encodings;
mod intervals;
mod json;
pub mod math;
mod number_formats;
mod patterns;
mod rounding;
mod strings;
mod subscripts;
mod urls;

use datafusion::common::plan_err;

use super::function::{Function, Param, function};

pub const FAMILIES: &[&[Function]] = &[
    comparison::FUNCTIONS,
    arithmetic::FUNCTIONS,
    conditional::FUNCTIONS,
    bits::FUNCTIONS,
    collections::FUNCTIONS,
    date_patterns::FUNCTIONS,
    dates::FUNCTIONS,
    encodings::FUNCTIONS,
    intervals::FUNCTIONS,
    json::FUNCTIONS,
    math::FUNCTIONS,
    number_formats::FUNCTIONS,
    patterns::FUNCTIONS,
    rounding::FUNCTIONS,
    strings::FUNCTIONS,
    subscripts::FUNCTIONS,
    urls::FUNCTIONS,
    REFUSED,
];

/// Known by name, so that the error does not call them misspelt.
const REFUSED: &[Function] = &[
    function("reflect,reflect2,java_method", &[Param::Any], |call| {
        plan_err!("{} calls Java, which daylake cannot run; use a built-in function", call.name)
    })
    .requiring(0)
    .repeating(),
    function(
        "aes_decrypt,aes_encrypt,context_ngrams,create_union,current_authorizer,current_groups,\
         current_user,extract_union,histogram_numeric,in_file,logged_in_user,mask,mask_first_n,\
         mask_hash,mask_last_n,mask_show_first_n,mask_show_last_n,murmur_hash,ngrams,regr_avgx,\
         regr_avgy,regr_count,regr_intercept,regr_r2,regr_slope,regr_sxx,regr_sxy,regr_syy,\
         sentences,sort_array_by,version,xpath,xpath_boolean,xpath_double,xpath_float,xpath_int,\
         xpath_long,xpath_number,xpath_short,xpath_string",
        &[Param::Any],
        |call| plan_err!("Hive's function {} is not supported; see docs/hiveql.md", call.name),
    )
    .requiring(0)
    .repeating(),
];
