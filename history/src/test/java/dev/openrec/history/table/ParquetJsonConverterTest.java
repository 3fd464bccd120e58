package dev.openrec.history.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;

class ParquetJsonConverterTest {
    @Test
    void listsAreReadInTheStandardAndTheLegacyEncodings() {
        Group row = rowOf("""
                optional group standard (LIST) { repeated group list { optional int32 element; } }
                optional group twoLevel (LIST) { repeated int32 element; }
                optional group avro (LIST) { repeated group array { required int32 a; } }
                optional group thrift (LIST) { repeated group thrift_tuple { required int32 a; } }
                optional group pairs (LIST) { repeated group element { required int32 a; optional int32 b; } }
                repeated int32 bare;
                optional group absent (LIST) { repeated int32 element; }""");
        Group standard = row.addGroup(0);
        standard.addGroup(0).add(0, 1);
        standard.addGroup(0);
        row.addGroup(1).add(0, 2);
        List.of(2, 3, 4).forEach(field -> row.addGroup(field).addGroup(0).add(0, 3));
        row.add(5, 4);

        assertThat(jsonOf(row))
                .isEqualTo("{'standard':[1,null],'twoLevel':[2],'avro':[{'a':3}],'thrift':[{'a':3}],"
                        + "'pairs':[{'a':3,'b':null}],'bare':[4],'absent':null}");
    }

    @Test
    void mapsBecomeObjects() {
        Group row = rowOf("""
                optional group now (MAP) { repeated group key_value { required binary key (STRING); optional int32 value; } }
                optional group old (MAP_KEY_VALUE) { repeated group map { required int32 k; optional int32 v; } }""");
        row.addGroup(0).addGroup(0).append("key", "a").add(1, 1);
        row.addGroup(1).addGroup(0).add(0, 7);

        assertThat(jsonOf(row)).isEqualTo("{'now':{'a':1},'old':{'7':null}}");
    }

    @Test
    void timesBecomeTextAndDecimalsNumbers() {
        Group row = rowOf("""
                required int96 spark; required int64 nanos (TIMESTAMP(NANOS,false)); required int32 day (DATE);
                required int64 cents (DECIMAL(10,2)); required fixed_len_byte_array(2) wide (DECIMAL(4,1));
                required int32 unsigned (INTEGER(32,false)); required float single; required double nan; required binary untyped;""");
        row.append("spark", new NanoTime(2_458_771, 1_500_000_000))
                .append("nanos", 1_571_062_800_000_000_001L)
                .append("day", 18_183)
                .append("cents", 1234L)
                .append("wide", Binary.fromConstantByteArray(new byte[] {-1, -5}))
                .append("unsigned", -1)
                .append("single", 0.1f)
                .append("nan", Double.NaN)
                .append("untyped", "text");

        assertThat(jsonOf(row))
                .isEqualTo(
                        "{'spark':'2019-10-14T00:00:01.500Z','nanos':'2019-10-14T14:20:00.000000001Z','day':'2019-10-14',"
                                + "'cents':12.34,'wide':-0.5,'unsigned':4294967295,'single':0.1,'nan':null,'untyped':'text'}");
    }

    private static Group rowOf(String fields) {
        return new SimpleGroup(MessageTypeParser.parseMessageType("message m { " + fields + " }"));
    }

    private static String jsonOf(Group row) {
        return ParquetJsonConverter.struct(row).toString().replace('"', '\'');
    }
}
