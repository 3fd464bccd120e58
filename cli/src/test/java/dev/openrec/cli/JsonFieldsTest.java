package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.history.files.FileLocation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Users' scripts read {@code --json}, so renaming or moving a component of any printed record must fail a test. */
class JsonFieldsTest {
    private static final Map<Class<?>, Object> SCALARS = Map.of(
            boolean.class,
            true,
            int.class,
            1,
            long.class,
            1L,
            Long.class,
            1L,
            double.class,
            0.5,
            Double.class,
            0.5,
            String.class,
            "s",
            Instant.class,
            Instant.EPOCH,
            LocalDate.class,
            LocalDate.EPOCH,
            FileLocation.class,
            FileLocation.parse("file:/f"));

    @ParameterizedTest(name = "{0}")
    @CsvFileSource(resources = "json-fields.txt", delimiter = ' ', quoteCharacter = '\'')
    void aResultKeepsItsNamesOrderAndTypes(String record, String expected)
            throws IOException, ReflectiveOperationException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        new ConsolePrinter(out, OutputStream.nullOutputStream(), false)
                .printJson(sampleOf(Class.forName("dev.openrec.cli." + record)));

        assertThat(out.toString(UTF_8).strip()).isEqualTo(expected);
    }

    private static Object sampleOf(Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType generic) {
            Object first = sampleOf(generic.getActualTypeArguments()[0]);
            if (generic.getRawType() == Map.class) {
                return Map.of(first, sampleOf(generic.getActualTypeArguments()[1]));
            }
            return generic.getRawType() == Set.class ? Set.of(first) : List.of(first);
        }
        Class<?> plain = (Class<?>) type;
        if (plain == EntityKind.class || plain == CatalogStamp.class) {
            return plain == EntityKind.class ? EntityKind.USER : new CatalogStamp(1, "s");
        }
        if (SCALARS.containsKey(plain) || plain == Object.class) {
            return SCALARS.getOrDefault(plain, 0.5);
        }
        return plain.isEnum() ? plain.getEnumConstants()[0] : sampleRecord(plain);
    }

    private static Object sampleRecord(Class<?> record) throws ReflectiveOperationException {
        List<Object> values = new ArrayList<>();
        for (RecordComponent component : record.getRecordComponents()) {
            values.add(sampleOf(component.getGenericType()));
        }
        Constructor<?> canonical = record.getDeclaredConstructor(Stream.of(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new));
        canonical.setAccessible(true);
        return canonical.newInstance(values.toArray());
    }
}
