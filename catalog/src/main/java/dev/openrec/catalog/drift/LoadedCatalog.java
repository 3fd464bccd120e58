package dev.openrec.catalog.drift;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A parsed catalog file, and where it came from.
 *
 * @param bytes the contents of a file that the user named; null for the built-in catalog and the catalog in use
 */
public record LoadedCatalog(String source, ParsedCatalogFile file, byte @Nullable [] bytes) {
    /** The name that selects the built-in catalog instead of a file. */
    public static final String BUILT_IN = "built-in";

    public static LoadedCatalog named(String name) {
        if (name.equals(BUILT_IN)) {
            return new LoadedCatalog(BUILT_IN, ParsedCatalogFile.builtIn(), null);
        }
        byte[] bytes = bytesOf(name);
        try {
            return new LoadedCatalog(name, ParsedCatalogFile.parse(bytes), bytes);
        } catch (ParsedCatalogFile.MalformedException e) {
            throw new OpenrecException("Cannot read the catalog " + name + ": " + e.getMessage() + ".");
        }
    }

    /** Loads the named catalog or, if {@code name} is null, the catalog in use. */
    public static LoadedCatalog of(@Nullable String name, DataFolder data) {
        if (name != null) {
            return named(name);
        }
        FeatureCatalogStore catalogs = new FeatureCatalogStore(data);
        ParsedCatalogFile file = catalogs.fileInUse();
        return new LoadedCatalog(
                file.isBuiltIn() ? BUILT_IN : catalogs.fileOf(file.stamp()).toString(), file, null);
    }

    /** Reads at most one byte more than the size limit, which is enough for the parser to refuse the file. */
    static byte[] bytesOf(String name) {
        try (InputStream in = Files.newInputStream(Path.of(name))) {
            return in.readNBytes(ParsedCatalogFile.MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new OpenrecException("There is no catalog at " + name + ".");
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read the catalog " + name, e);
        }
    }

    @Override
    public String toString() {
        return file.stamp() + ", " + (source.equals(BUILT_IN) ? BUILT_IN : "from " + source);
    }
}
