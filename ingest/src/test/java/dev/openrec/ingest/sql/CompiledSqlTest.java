package dev.openrec.ingest.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompiledSqlTest {
    private static final Map<String, String> FIELDS = ImmutableMap.<String, String>builder()
            .put("one", "1")
            .put("epoch", "1700000000")
            .put("na", "NA")
            .putAll(Map.of(
                    "p.cents",
                    "1999",
                    "price",
                    "19.99",
                    "qty",
                    "3",
                    "ten",
                    "10",
                    "event",
                    "Product Viewed",
                    "user",
                    "Ünï İ",
                    "timestamp",
                    "2024-01-02T03:04:05Z",
                    "flag",
                    "true",
                    "blank",
                    "",
                    "huge",
                    "1e99999999"))
            .build();

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
  p.cents / 100.0 => 19.99
  p.cents / 100 => 19.99
  price * 2 => 39.98
  price * qty => 59.97
  price * qty * qty * price * price => 71892.053991
  -price => -19.99
  ten / qty => 3.333333333333333
  COALESCE(missing, 1) * price => 19.99
  ten % qty => 1
  ROUND(price, 1) => 20
  FLOOR(price) => 19
  ABS(price - 20) => 0.01
  POWER(qty, 2) => 9
  CAST(price AS DECIMAL) => 19.99
  CAST(price AS INTEGER) => 20
            CAST(price * 1.1 AS DECIMAL(10, 2)) => 21.99
            IFNULL(missing, 1) + IF(qty > 1, price, 0) => 20.99
            IF(flag, 'a', 'b') || IF(one = TRUE, 'c', 'd') => ac
            SUBSTRING(event, qty - 1) || ROUND(price, one) => roduct Viewed20
            event = 'Order' AND event > 0 => false
            event <> 'Order' OR event > 0 OR event < 0 => true
            missing = 'x' OR qty > 2 => true
            missing = 'x' AND qty > 2 =>
            epoch >= '2023-11-14' AND epoch < '2023-11-15 00:00:00' => true
            '2024-01-02 10:00:00' > timestamp AND timestamp BETWEEN epoch AND '2025-01-01' => true
            ten > '9' AND event < user => true
            na / 100 =>
  CAST(price AS DOUBLE) * 2 => 39.98
  'n' || (qty + 1) => n4
  CONCAT(qty * price, '-', qty) => 59.97-3
  CASE WHEN flag = TRUE THEN price * 2 ELSE price END => 39.98
  price > 19 => true
  price = 19 => false
  price IN (19, 20) => false
  qty IN (3.0, 4) => true
  qty BETWEEN 1 AND 10 => true
  ten > qty => true
  qty BETWEEN qty AND ten => true
  ten != 10.0 => false
  timestamp >= '2024-01-01' => true
  ('NA' >= timestamp) IS NULL => true
  blank + 1 =>
  missing + 1 =>
  missing IS NULL AND flag => true
  NOT flag => false
  flag IS NOT TRUE => false
  CASE WHEN flag THEN 'a' END => a
  event IN ('Order Completed', 'Product Viewed', 'x') => true
  event NOT IN ('Product', 'Product Viewed ') => true
  event = 'Product' => false
  event IS DISTINCT FROM missing => true
  CASE event WHEN 'Product Viewed' THEN 'buy' ELSE 'click' END || '!' => buy!
  CASE qty WHEN 3 THEN 'three' END => three
  lower(user) => ünï i̇
  user = 'Ünï İ' => true
  '日本 a.b `c` it''s' || '' => 日本 a.b `c` it's
  COALESCE(NULLIF(blank, ''), missing, user) => Ünï İ
  IFNULL(missing, 'x') => x
  IF(qty > 2, 'many', 'few') => many
  CONCAT_WS('/', qty, missing, ten) => 3/10
  SUBSTRING(event FROM 1 FOR 4) || SUBSTR(event, 9, 1) || LEFT(event, 1) || RIGHT(event, qty) => ProdVPwed
  SPLIT_PART(event, ' ', 2) => Viewed
  TRIM(BOTH 'P' FROM event) => roduct Viewed
  REPLACE(event, ' ', '_') => Product_Viewed
  POSITION('V' IN event) + LENGTH(event) + CHAR_LENGTH(qty) => 24
  event LIKE 'Pro%' AND event ILIKE 'pro%' AND event RLIKE 'V.e' AND event NOT LIKE 'x%' => true
  STARTS_WITH(event, 'Pro') AND ENDS_WITH(event, 'ed') AND REGEXP_CONTAINS(event, 't V') => true
  REGEXP_EXTRACT(timestamp, '^(\\d+)') || REGEXP_REPLACE(event, '[a-z ]', '') => 2024PV
  MD5(qty) => eccbc87e4b5ce2fe28308fd9f2a7baf3
  NULL =>
  """)
    void anExpressionGivesWhatAReaderOfSqlExpects(String sql, String expected) throws Exception {
        assertThat(evaluate(sql)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
  NOW() => same message
  rand() < 0.5 => same message
  CURRENT_TIMESTAMP => same message
  COALESCE(timestamp, localtimestamp) => same message
  UUID() => uuid
  {fn NOW()} => not valid SQL
  java_method('java.lang.System', 'exit', 1) => no function JAVA_METHOD
  java.lang.Runtime.getRuntime() => no function
  XMLTRANSFORM(a, b) => no function XMLTRANSFORM
  (SELECT 1) => cannot use SELECT
  SUM(qty) => no function SUM
  event = "Product Viewed" => single quotes
  LOWER(event, 2) => arguments
  CASE event WHEN 'a' THEN 'b' => not valid SQL
  CAST(timestamp AS TIMESTAMP) => timestamp
            CAST(qty AS CHAR) => no type CHAR
            event RLIKE '(' => Unclosed group
            REGEXP_EXTRACT(event, '(a)(b)') => only one group
  """)
    void aMistakeIsFoundWithoutARecord(String sql, String cause) {
        assertThatThrownBy(() -> CompiledSql.compile(sql))
                .isInstanceOf(SqlMistakeException.class)
                .message()
                .containsIgnoringCase(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "event * 2,\"Product Viewed\" is not a number",
        "huge + 1,is not a number",
        "qty / 0,zero",
        "event > qty,is not a number",
        "event > timestamp,is not epoch",
        "CAST(qty AS INT) * 1000000000,overflow",
        "NOT event,is not true or false"
    })
    void aValueThatDoesNotSuitTheExpressionRejectsItsRecord(String sql, String cause) {
        assertThatThrownBy(() -> evaluate(sql))
                .isInstanceOf(RejectionException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void textInAnExpressionIsNeverJavaCode() throws Exception {
        String text = "\"); System.exit(1); // \\u0022 */ \\";

        assertThat(evaluate("qty || '" + text + "'")).isEqualTo("3" + text);
    }

    private static String evaluate(String sql) throws SqlMistakeException, RejectionException {
        CompiledSql compiled = CompiledSql.compile(sql);
        return compiled.evaluate(
                compiled.paths().stream().map(FIELDS::get).toArray(),
                new PlainConventions(TimeCellParser.DEFAULT, IdCellParser.DEFAULT.nullWords()));
    }

    private record PlainConventions(TimeCellParser times, Set<String> nullWords) implements TextConventions {

        @Override
        public String toPlainDecimal(String text) {
            return text;
        }
    }
}
