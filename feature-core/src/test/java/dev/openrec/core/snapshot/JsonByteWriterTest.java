package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.openrec.testkit.TestJson;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class JsonByteWriterTest {
    @Test
    void aNumberIsSpelledAsJacksonSpellsIt() {
        Random random = new Random(1);
        DoubleStream awkward = DoubleStream.of(
                0,
                -0.0,
                -1,
                0.01,
                0.001,
                0.0009,
                0.1 + 0.2,
                9_999_999.99,
                9_999_999.999,
                1e7,
                1.79e9,
                1e300,
                Double.MIN_VALUE);
        DoubleStream amounts = DoubleStream.generate(
                        () -> random.nextLong(1L << random.nextInt(40)) / Math.pow(10, random.nextInt(4)))
                .limit(50_000);

        DoubleStream.concat(awkward, amounts)
                .forEach(number -> assertThat(text(new JsonByteWriter(0).decimal(number)))
                        .isEqualTo(NumberOutput.toString(number, true) + "}"));
    }

    @Test
    void usersTextStaysText() {
        for (String text : List.of("", "a\"b", "a\\b", "\0\n\u001f", "é😀\u2028", "\"é😀")) {
            assertThat(TestJson.parse(text(
                                    new JsonByteWriter(0).raw('{').name(text).string(text)))
                            .path(text)
                            .textValue())
                    .isEqualTo(text);
        }
    }

    private static String text(JsonByteWriter json) {
        return new String(JsonByteWriter.joinObjects(json), UTF_8);
    }
}
