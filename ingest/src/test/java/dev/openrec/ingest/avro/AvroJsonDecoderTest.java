package dev.openrec.ingest.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.testkit.TestJson;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroJsonDecoderTest {
    @Test
    void whatAvrosOwnWriterWritesIsReadAsJson() throws Exception {
        Schema schema = schemaOf("""
   {'type':'record','name':'r','fields':[{'name':'s','type':['null','string']},{'name':'e','type':{'type':'enum','name':'e','symbols':['A','B']}},
    {'name':'a','type':{'type':'array','items':'float'}},{'name':'m','type':{'type':'map','values':'boolean'}},{'name':'n','type':'long'},
    {'name':'t','type':{'type':'long','logicalType':'timestamp-micros'}},{'name':'d','type':{'type':'int','logicalType':'date'}},
    {'name':'p','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}},{'name':'b','type':'bytes'}]}""");
        Object record = new GenericDatumReader<>(schema)
                .read(
                        null,
                        DecoderFactory.get()
                                .jsonDecoder(
                                        schema,
                                        TestJson.quoted(
                                                "{'s':{'string':'é'},'e':'B','a':[0.1,2],'m':{'k':true},'n':-9007199254740993,'t':1700000000123456,'d':19000,'p':'\\u0007\\u00cf','b':'hi'}")));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryEncoder encoder = EncoderFactory.get().blockingBinaryEncoder(bytes, null);
        new GenericDatumWriter<>(schema).write(record, encoder);
        encoder.flush();

        assertThat(new AvroJsonDecoder(schema).decode(bytes.toByteArray(), 0).toString())
                .isEqualTo(
                        TestJson.quoted(
                                "{'s':'é','e':'B','a':[0.1,2],'m':{'k':true},'n':-9007199254740993,'t':'2023-11-14T22:13:20.123456Z','d':'2022-01-08','p':19.99,'b':'aGk='}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
  'string' | feffffff0f | limit of 1 MiB
  {'type':'array','items':'null'} | feffffffffffffffff01 | limit of 1 MiB
  {'type':'array','items':'null'} | ffffffffffffffffff0100 | limit of 1 MiB
  {'type':'fixed','name':'f','size':2000000000} | 00 | limit of 1 MiB
  {'type':'record','name':'r','fields':[{'name':'r','type':'r'}]} | 00 | deeper than 64
  'string' | 01 | negative length
  'string' | 0661 | ends too early
  'string' | 026161 | bytes follow its end
  ['null','long'] | 04 | no choice number 2
  """)
    void aHugeDeepOrDamagedValueIsRejected(String schema, String hex, String cause) {
        assertThatThrownBy(() -> new AvroJsonDecoder(schemaOf(schema))
                        .decode(HexFormat.of().parseHex(hex), 0))
                .isInstanceOf(RejectionException.class)
                .hasMessageContaining(cause);
    }

    private static Schema schemaOf(String json) {
        return new Schema.Parser().parse(TestJson.quoted(json));
    }

    @Test
    void debeziumsOwnDecimalsAndDatesAreConverted() throws RejectionException {
        Schema decimal = schemaOf(
                "{'type':'record','name':'io.debezium.data.VariableScaleDecimal','fields':[{'name':'scale','type':'int'},{'name':'value','type':'bytes'}]}");
        Schema date = schemaOf("{'type':'int','connect.name':'io.debezium.time.Date'}");

        assertThat(FieldPath.textOf(
                        new AvroJsonDecoder(decimal).decode(HexFormat.of().parseHex("040407cf"), 0)))
                .isEqualTo("19.99");
        assertThat(new AvroJsonDecoder(date).decode(new byte[] {2}, 0).asText()).isEqualTo("1970-01-02");
    }
}
