package dev.openrec.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.SampledLines;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams the elements of top-level JSON arrays, and other top-level values, each as one compact line. Malformed JSON
 * fails the whole file, because nothing shows where the next record starts.
 */
final class JsonDocumentSplitter implements SampledLines.Source {
    /** A record that is deeper than a message may be, but not this deep, is only rejected. */
    private static final int MAX_DEPTH = 1000;

    /** Python writes these for numbers that JSON lacks. They are read as null, as they are in Avro and Parquet. */
    static final Pattern NOT_FINITE = Pattern.compile("NaN|Infinity|INF");

    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(Message.MAX_BYTES)
                    .maxNumberLength(Message.MAX_BYTES)
                    .maxNameLength(Message.MAX_BYTES)
                    .build())
            .build();

    private final JsonParser parser;
    private boolean inArray;
    private long number;

    JsonDocumentSplitter(InputStream in) throws IOException {
        parser = JSON.createParser(new InputStreamReader(
                BOMInputStream.builder().setInputStream(in).get(), UTF_8.newDecoder()));
    }

    @Override
    public @Nullable TextLine next() throws IOException {
        try {
            JsonToken token = parser.nextToken();
            while (token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
                inArray = !inArray;
                token = parser.nextToken();
            }
            return token == null ? null : new TextLine(copyValue().getBytes(UTF_8), ++number);
        } catch (StreamConstraintsException e) {
            throw parser.getParsingContext().getNestingDepth() >= MAX_DEPTH
                    ? fault(JsonTreeParser.tooDeep().detail())
                    : fault(Message.tooLarge().detail());
        } catch (JsonProcessingException e) {
            throw fault("cut or malformed JSON");
        } catch (CharacterCodingException e) {
            throw new IOException("it is not UTF-8 text. Save it as UTF-8.");
        }
    }

    private String copyValue() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            int depth = 0;
            do {
                JsonToken token = parser.currentToken();
                if (token.isNumeric() && NOT_FINITE.matcher(parser.getText()).find()) {
                    out.writeNull();
                } else if (token.isNumeric()) {
                    out.writeNumber(parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (text.getBuffer().length() > Message.MAX_BYTES) {
                    throw fault(Message.tooLarge().detail()
                            + "; the records must be in a top-level array, or follow one another");
                }
            } while (depth > 0 && parser.nextToken() != null);
        }
        return text.toString();
    }

    private IOException fault(String cause) {
        return new IOException("record " + (number + 1) + ", at line "
                + parser.currentLocation().getLineNr() + " column "
                + parser.currentLocation().getColumnNr() + ": " + cause);
    }
}
