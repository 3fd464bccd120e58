package dev.openrec.catalog.drift;

import dev.openrec.catalog.yaml.CustomFeatureFile;
import dev.openrec.catalog.yaml.CustomFeatureYamlReader;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A parsed catalog file with its custom features, and where they came from. A file that the user names gives one of the
 * two, and the data folder gives the other.
 *
 * @param bytes the contents of a catalog file that the user named; null for the built-in catalog and the catalog in use
 */
public record LoadedCatalog(String source, ParsedCatalogFile file, byte @Nullable [] bytes, CustomFeatureFile custom) {
    /** The name that selects the built-in catalog instead of a file. */
    public static final String BUILT_IN = "built-in";

    /** Loads the named file or, if {@code name} is null, what is in use. */
    public static LoadedCatalog of(@Nullable String name, DataFolder data) {
        FeatureCatalogStore catalogs = new FeatureCatalogStore(data);
        if (name == null) {
            ParsedCatalogFile file = catalogs.fileInUse();
            String source =
                    file.isBuiltIn() ? BUILT_IN : catalogs.fileOf(file.stamp()).toString();
            return new LoadedCatalog(
                    source, file, null, CustomFeatureFile.inUse(catalogs.customFeaturesOf(catalogs.stampInUse())));
        } else if (name.equals(BUILT_IN)) {
            return new LoadedCatalog(BUILT_IN, ParsedCatalogFile.builtIn(), null, keptCustomFeatures(catalogs));
        }
        byte[] bytes = bytesOf(name);
        if (CustomFeatureYamlReader.recognizes(name, bytes)) {
            return new LoadedCatalog(name, catalogs.fileInUse(), null, CustomFeatureYamlReader.read(name, bytes));
        }
        try {
            return new LoadedCatalog(name, ParsedCatalogFile.parse(bytes), bytes, keptCustomFeatures(catalogs));
        } catch (ParsedCatalogFile.MalformedException e) {
            throw new OpenrecException("Cannot read the catalog " + name + ": " + e.getMessage() + ".");
        }
    }

    /** Reads the data folder's part again, which another command may have changed before this one got its lease. */
    public LoadedCatalog withCurrent(FeatureCatalogStore catalogs) {
        return isCustomFeatureFile()
                ? new LoadedCatalog(source, catalogs.fileInUse(), null, custom)
                : new LoadedCatalog(source, file, bytes, keptCustomFeatures(catalogs));
    }

    /** Whether the user named a file of custom features. */
    public boolean isCustomFeatureFile() {
        return custom.yaml() != null;
    }

    public CatalogStamp stamp() {
        return file.stamp().withCustomFeatures(custom.definitions().sha256());
    }

    public CustomFeatureCompiler compile() {
        return new CustomFeatureCompiler(new CatalogCompiler(file).catalog(), custom.definitions());
    }

    /** Returns the reasons why openrec cannot compute these features. */
    public List<DriftFinding> findings() {
        return Stream.concat(
                        new CatalogCompiler(file).findings().stream(),
                        custom.findingsFor(compile().mistakes()).stream())
                .toList();
    }

    /** Returns no features if their stored file is lost, so that a folder that has lost its catalog file too can be repaired. */
    private static CustomFeatureFile keptCustomFeatures(FeatureCatalogStore catalogs) {
        return CustomFeatureFile.inUse(
                catalogs.findCustomFeatures(catalogs.stampInUse()).orElse(CustomFeatureDefinitions.NONE));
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
        return stamp() + ", " + (source.equals(BUILT_IN) ? BUILT_IN : "from " + source);
    }
}
