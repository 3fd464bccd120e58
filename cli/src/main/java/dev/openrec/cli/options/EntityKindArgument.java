package dev.openrec.cli.options;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Strings;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.spelling.NearestWord;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a kind of entity from the command line. Which custom kinds exist is known only to a catalog or a generation. */
public final class EntityKindArgument implements ITypeConverter<EntityKind>, Iterable<String> {
    @Override
    public EntityKind convert(String name) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        if (!lowerCase.matches(EntityKind.NAME_PATTERN)) {
            throw new TypeConversionException(
                    "expected user, item, session or a custom entity, but was " + Strings.quote(name));
        }
        return new EntityKind(lowerCase);
    }

    /** Returns the completion candidates. */
    @Override
    public Iterator<String> iterator() {
        return EntityKind.BUILT_IN.stream().map(EntityKind::name).iterator();
    }

    /** Fails for a kind that is not built in, and is not among the known ones, which are read only then. */
    private static void requireKnown(EntityKind kind, Supplier<List<EntityKind>> known, String where) {
        List<String> names = (kind.isBuiltIn() ? EntityKind.BUILT_IN : known.get())
                .stream().map(EntityKind::name).toList();
        if (!names.contains(kind.name())) {
            throw new UsageException("There is no kind of entity " + Strings.quote(kind.name()) + " in " + where
                    + "; the nearest is " + NearestWord.among(names, kind.name()) + ". The kinds are "
                    + String.join(", ", names) + ".");
        }
    }

    public static void requireInCatalog(EntityKind kind, DataFolder data) {
        requireKnown(kind, () -> new FeatureCatalogStore(data).inUse().kinds(), "the catalog in use");
    }

    public static void requireInGeneration(EntityKind kind, RebuildGeneration generation) {
        requireKnown(
                kind,
                () -> generation.manifest().kinds(),
                "generation " + generation.id() + ", which has the entities of the last rebuild");
    }
}
