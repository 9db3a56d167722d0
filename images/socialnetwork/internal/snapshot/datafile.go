package snapshot

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// A batch ends at whichever limit comes first, which bounds memory whatever the snapshot's size.
const (
	batchRecords = 5000
	batchBytes   = 4 << 20
)

// dataFile is a run of BSON documents, one for each MongoDB document or Redis key.
type dataFile struct {
	File     string `json:"file"`
	Records  int64  `json:"records"`
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32"`
}

// writeDataFile streams the records that produce emits into a new file.
func writeDataFile(folder, name string, produce func(emit func(bson.Raw) error) error) (dataFile, error) {
	written := dataFile{File: name}
	file, err := os.Create(filepath.Join(folder, name))
	if err != nil {
		return written, err
	}
	checksum := crc32.NewIEEE()
	buffer := bufio.NewWriterSize(io.MultiWriter(file, checksum), 1<<16)
	err = produce(func(record bson.Raw) error {
		written.Records++
		written.Bytes += int64(len(record))
		_, err := buffer.Write(record)
		return err
	})
	if err == nil {
		err = buffer.Flush()
	}
	written.Checksum = checksum.Sum32()
	return written, errors.Join(err, file.Close())
}

// check reads the whole file, so that damage is found before any store is emptied.
func (d dataFile) check(folder string) error {
	file, err := os.Open(filepath.Join(folder, d.File))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	checksum := crc32.NewIEEE()
	size, err := io.Copy(checksum, file)
	if err == nil && (size != d.Bytes || checksum.Sum32() != d.Checksum) {
		err = fmt.Errorf("%s has changed since it was saved", d.File)
	}
	return err
}

func (d dataFile) readBatches(folder string, consume func([]bson.Raw) error) error {
	file, err := os.Open(filepath.Join(folder, d.File))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffer := bufio.NewReaderSize(file, 1<<16)
	for left := d.Records; left > 0; {
		var batch []bson.Raw
		for size := 0; left > 0 && len(batch) < batchRecords && size < batchBytes; left-- {
			record, err := bson.ReadDocument(buffer)
			if err != nil {
				return fmt.Errorf("reading %s: %w", d.File, err)
			}
			batch = append(batch, record)
			size += len(record)
		}
		if err := consume(batch); err != nil {
			return err
		}
	}
	return nil
}
