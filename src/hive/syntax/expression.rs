//! Expressions, with the precedence of Hive 3.1.

use super::ast::{Call, Expr, ExprKind, Literal, Name};
use super::cursor::Parser;
use super::lexer::Lexeme;
use crate::hive::refusal::{Offset, Refusal, Result};
use crate::warehouse::ColumnType;

/// Operators on values, loosest first.
const ARITHMETIC: [&[&str]; 6] = [&["|"], &["&"], &["||"], &["+", "-"], &["*", "/", "%", "div", "mod"], &["^"]];
const TIME_UNITS: [&str; 9] = ["year", "quarter", "month", "week", "day", "dayofweek", "hour", "minute", "second"];

/// The function behind an operator that has another name.
fn function_of(operator: &str) -> &str {
    match operator {
        "==" => "=",
        "<>" => "!=",
        "||" => "concat",
        "mod" => "%",
        "regexp" => "rlike",
        "is not distinct from" | "is distinct from" => "<=>",
        other => other,
    }
}

fn negated_if(negated: bool, value: Expr) -> Expr {
    if negated { Expr::call(value.at, "not", vec![value]) } else { value }
}

fn connect(at: Offset, connective: &str, terms: Vec<Expr>) -> Expr {
    match <[Expr; 1]>::try_from(terms) {
        Ok([only]) => only,
        Err(terms) => Expr::call(at, connective, terms),
    }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.connected("or", |parser| parser.connected("and", Self::negation)))
    }

    pub fn expressions(&mut self) -> Result<Vec<Expr>> {
        self.list(Self::expression)
    }

    /// Generated SQL has thousands of ORs, so these chains stay flat and count as one level.
    fn connected(&mut self, connective: &'static str, term: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let at = self.at();
        let mut terms = vec![term(self)?];
        while self.eat(connective) {
            terms.push(term(self)?);
        }
        Ok(connect(at, connective, terms))
    }

    fn negation(&mut self) -> Result<Expr> {
        if self.eat_any(&["not", "!"]).is_some() {
            return Ok(negated_if(true, self.nested(Self::negation)?));
        }
        self.chain(&["=", "==", "!=", "<>", "<=>", "is not distinct from", "is distinct from"], &Self::comparison)
    }

    fn chain(&mut self, operators: &[&'static str], operand: &dyn Fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let depth = self.depth;
        let mut left = operand(self)?;
        loop {
            let at = self.at();
            let Some(operator) = self.eat_any(operators) else { break };
            self.descend()?;
            let call = Expr::call(at, function_of(operator), vec![left, operand(self)?]);
            left = negated_if(operator == "is distinct from", call);
        }
        self.depth = depth;
        Ok(left)
    }

    fn comparison(&mut self) -> Result<Expr> {
        let left = self.arithmetic(0)?;
        let at = self.at();
        if let Some(operator) = self.eat_any(&["<=", "<", ">=", ">"]) {
            return Ok(Expr::call(at, operator, vec![left, self.arithmetic(0)?]));
        }
        let negated = self.eat_any(&["not", "!"]).is_some();
        let test = match self.eat_any(&["like any", "like all", "like", "rlike", "regexp", "between", "in"]) {
            Some("between") => {
                let low = self.arithmetic(0)?;
                self.expect("and")?;
                Expr::call(at, "between", vec![left, low, self.arithmetic(0)?])
            }
            Some("in") if self.starts_query(1) => {
                Expr { at, kind: ExprKind::In(Box::new(left), Box::new(self.parenthesized(Self::query)?)) }
            }
            Some("in") => Expr::call(at, "in", [vec![left], self.parenthesized(Self::expressions)?].concat()),
            Some(quantified @ ("like any" | "like all")) => {
                return Err(
                    Refusal::unsupported(at, quantified.to_uppercase()).hint("join single LIKEs with OR or AND")
                );
            }
            Some(operator) => Expr::call(at, function_of(operator), vec![left, self.arithmetic(0)?]),
            None if negated => return Err(self.expected("IN, BETWEEN, LIKE or RLIKE")),
            None => left,
        };
        Ok(negated_if(negated, test))
    }

    fn arithmetic(&mut self, level: usize) -> Result<Expr> {
        if let Some(operators) = ARITHMETIC.get(level) {
            return self.chain(operators, &|parser| parser.arithmetic(level + 1));
        }
        // Hive 3.1 binds IS NULL tighter than any binary operator.
        let value = self.signed()?;
        let at = self.at();
        let tests = ["is null", "is not null", "is true", "is not true", "is false", "is not false"];
        Ok(match self.eat_any(&tests) {
            Some(test) => Expr::call(at, &test.replace(' ', ""), vec![value]),
            None => value,
        })
    }

    fn signed(&mut self) -> Result<Expr> {
        let at = self.at();
        let function = match self.eat_any(&["-", "+", "~"]) {
            Some("-") => "negative",
            Some("+") => "positive",
            Some(other) => other,
            None => return self.accessed(),
        };
        Ok(Expr::call(at, function, vec![self.nested(Self::signed)?]))
    }

    fn accessed(&mut self) -> Result<Expr> {
        let depth = self.depth;
        let mut value = self.atom()?;
        while let Some(opening) = self.eat_any(&["[", "."]) {
            self.descend()?;
            let at = value.at;
            value = match (opening, &value.kind) {
                ("[", _) => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    Expr::call(at, "index", vec![value, index])
                }
                (_, ExprKind::Column(table)) if self.eat("*") => Expr { at, kind: ExprKind::Star(Some(table.clone())) },
                _ => {
                    let member = self.word()?.text;
                    if self.is(0, "(") {
                        return Err(Refusal::unsupported(at, format!("the user-defined function {member}")));
                    }
                    Expr { at, kind: ExprKind::Member(Box::new(value), member) }
                }
            };
        }
        self.depth = depth;
        Ok(value)
    }

    fn atom(&mut self) -> Result<Expr> {
        let at = self.at();
        let literal = match self.peek(0).clone() {
            Lexeme::Text(_) => return Ok(Expr::literal(at, Literal::Text(self.string()?))),
            Lexeme::Number(digits) => Literal::Number(digits),
            _ if self.is(0, "null") => Literal::Null,
            _ if self.is(0, "true") || self.is(0, "false") => Literal::Boolean(self.is(0, "true")),
            _ => return self.compound_atom(),
        };
        self.advance();
        Ok(Expr::literal(at, literal))
    }

    fn compound_atom(&mut self) -> Result<Expr> {
        let at = self.at();
        if self.is(0, "(") && self.starts_query(1) {
            return Ok(Expr { at, kind: ExprKind::Scalar(Box::new(self.parenthesized(Self::query)?)) });
        }
        if self.is(0, "(") {
            return Ok(connect(at, "struct", self.parenthesized(Self::expressions)?));
        }
        if self.is_string(1)
            && let Some(kind) = self.eat_any(&["date", "timestamp"])
        {
            return Ok(Expr::call(at, &format!("{kind} literal"), vec![self.atom()?]));
        }
        if self.is(0, "interval") && (self.is(1, "(") || matches!(self.peek(1), Lexeme::Text(_) | Lexeme::Number(_))) {
            self.advance();
            return self.interval(at);
        }
        let kind = match self.eat_any(&["*", "case", "cast", "exists", "extract ("]) {
            Some("*") => ExprKind::Star(None),
            Some("case") => return self.case(at),
            Some("cast") => return self.parenthesized(|parser| parser.cast(at)),
            Some("exists") => ExprKind::Exists(Box::new(self.parenthesized(Self::query)?)),
            Some(_) => return self.extract(at),
            None if self.is(1, "(") && (self.is_name(0) || self.is(0, "left") || self.is(0, "right")) => {
                let call = self.function()?;
                match self.after("over", Self::window)? {
                    Some(window) => ExprKind::Over(call, Box::new(window)),
                    None => ExprKind::Call(call),
                }
            }
            None => match self.eat_any(&["current_date", "current_timestamp"]) {
                Some(function) => return Ok(Expr::call(at, function, Vec::new())),
                None if self.is_name(0) => ExprKind::Column(self.name()?.text),
                None => return Err(self.expected("a value or a column name")),
            },
        };
        Ok(Expr { at, kind })
    }

    pub fn function(&mut self) -> Result<Call> {
        let Name { at, text: mut name } = self.word()?;
        self.expect("(")?;
        let distinct = self.eat_any(&["distinct", "all"]) == Some("distinct");
        let args = if self.is(0, ")") { Vec::new() } else { self.expressions()? };
        if name == "floor" && self.eat("to") {
            name = format!("floor_{}", self.time_unit()?);
        }
        self.expect(")")?;
        self.mentions.functions.push(Name { at, text: name.clone() });
        Ok(Call { name, args, distinct })
    }

    fn case(&mut self, at: Offset) -> Result<Expr> {
        let searched = self.is(0, "when");
        let mut args = if searched { Vec::new() } else { vec![self.expression()?] };
        self.expect("when")?;
        loop {
            args.push(self.expression()?);
            self.expect("then")?;
            args.push(self.expression()?);
            if !self.eat("when") {
                break;
            }
        }
        args.extend(self.after("else", Self::expression)?);
        self.expect("end")?;
        Ok(Expr::call(at, if searched { "when" } else { "case" }, args))
    }

    fn cast(&mut self, at: Offset) -> Result<Expr> {
        let value = self.expression()?;
        self.expect("as")?;
        let type_at = self.at();
        match self.column_type()? {
            ColumnType::Array(_) | ColumnType::Map(..) | ColumnType::Struct(_) => {
                Err(Refusal::at(type_at, "CAST takes no array, map or struct type"))
            }
            target => Ok(Expr { at, kind: ExprKind::Cast(Box::new(value), target) }),
        }
    }

    fn extract(&mut self, at: Offset) -> Result<Expr> {
        let unit = self.time_unit()?;
        self.expect("from")?;
        let value = self.expression()?;
        self.expect(")")?;
        Ok(Expr::call(at, if unit == "week" { "weekofyear" } else { unit }, vec![value]))
    }

    fn interval(&mut self, at: Offset) -> Result<Expr> {
        let amount = self.atom()?;
        let mut unit = self.time_unit()?.to_owned();
        if let Some(last) = self.after("to", Self::time_unit)? {
            unit = format!("{unit} to {last}");
        }
        Ok(Expr::call(at, "interval", vec![amount, Expr::literal(at, Literal::Text(unit))]))
    }

    fn time_unit(&mut self) -> Result<&'static str> {
        let unit = TIME_UNITS.into_iter().find(|unit| self.is(0, unit) || self.is(0, &format!("{unit}s")));
        let unit = unit.ok_or_else(|| self.expected("a unit of time such as DAY"))?;
        self.advance();
        Ok(unit)
    }
}
