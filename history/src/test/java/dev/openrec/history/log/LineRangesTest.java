package dev.openrec.history.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LineRangesTest {
    @Test
    void aKeptLineIsFoundAtItsMappedOffsetAfterSeveralRemovals() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<String> lines = IntStream.range(0, 1 + random.nextInt(30))
                    .mapToObj(number -> "<" + number + "x".repeat(random.nextInt(5)) + ">\n")
                    .collect(Collectors.toList());
            String original = String.join("", lines);
            String file = original;
            OffsetMap offsets = OffsetMap.IDENTITY;
            for (int round = 0; round < 4; round++) {
                LineRanges removed = new LineRanges();
                for (String line : List.copyOf(lines)) {
                    if (random.nextInt(4) == 0) {
                        removed.add(file.indexOf(line), file.indexOf(line) + line.length());
                        lines.remove(line);
                    }
                }
                ByteArrayOutputStream rest = new ByteArrayOutputStream();
                removed.copyRest(new ByteArrayInputStream(file.getBytes(UTF_8)), rest);
                file = rest.toString(UTF_8);
                byte[] stored = offsets.andThen(removed.afterRemoval(), original.length())
                        .write(new ByteWriter())
                        .toBytes();
                offsets = OffsetMap.read(new ByteReader(stored));

                assertThat(file).as("seed %s", seed).isEqualTo(String.join("", lines));
                for (String line : lines) {
                    assertThat(offsets.apply(original.indexOf(line)))
                            .as("seed %s", seed)
                            .isEqualTo(file.indexOf(line));
                }
            }
        }
    }
}
