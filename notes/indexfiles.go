package notes

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"rein/internal/state"
)

// indexFiles is the folder that keeps the index between runs: a log for each
// shard, and a manifest. Nothing is believed unless its checksum holds, so a write
// may fail, be killed or race with another, and the cost is only a rebuild.
type indexFiles string

// A manifest says which notes tree the logs reflect, and how each of them starts.
// Whatever follows that start belongs to another writer, and is ignored.
type manifest struct {
	root ID
	logs [shardCount]extent
}

type extent struct {
	size     uint64
	checksum uint32
}

const extentSize = 8 + crc32.Size

func (m manifest) encode() []byte {
	var body []byte
	for _, log := range m.logs {
		body = binary.BigEndian.AppendUint64(body, log.size)
		body = binary.BigEndian.AppendUint32(body, log.checksum)
	}
	body = append(body, m.root...)
	return binary.BigEndian.AppendUint32(body, crc32.ChecksumIEEE(body))
}

func decodeManifest(data []byte) (m manifest, intact bool) {
	if len(data) < len(m.logs)*extentSize+crc32.Size {
		return m, false
	}
	body, checksum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	for i := range m.logs {
		log := body[i*extentSize:]
		m.logs[i] = extent{binary.BigEndian.Uint64(log), binary.BigEndian.Uint32(log[8:])}
	}
	m.root = ID(body[len(m.logs)*extentSize:])
	return m, crc32.ChecksumIEEE(body) == binary.BigEndian.Uint32(checksum) && wellFormed(m.root)
}

func (dir indexFiles) file(name string) string { return filepath.Join(string(dir), name) }

func (dir indexFiles) logFile(place shard) string { return dir.file(fmt.Sprintf("%02x", place)) }

func (dir indexFiles) readManifest() (m manifest, intact bool) {
	data, _ := os.ReadFile(dir.file("manifest"))
	return decodeManifest(data)
}

// readLog returns the part of a shard's log that the manifest vouches for.
func (dir indexFiles) readLog(place shard, m manifest) (log []byte, intact bool) {
	want := m.logs[place]
	if want.size == 0 {
		return nil, true
	}
	log, _ = os.ReadFile(dir.logFile(place))
	if uint64(len(log)) < want.size || crc32.ChecksumIEEE(log[:want.size]) != want.checksum {
		return nil, false
	}
	return log[:want.size], true
}

// replace stores a whole index in place of whatever is there.
func (dir indexFiles) replace(all *logs, root ID) {
	_ = os.RemoveAll(string(dir))
	_ = dir.locked(func() error { return dir.write(manifest{}, all, root) })
}

// extend adds to the logs that a manifest describes, unless another process has
// done so first. If something is in the way, it clears the folder for a rebuild.
func (dir indexFiles) extend(m manifest, more *logs, root ID) {
	err := dir.locked(func() error {
		if newest, _ := dir.readManifest(); newest != m {
			return nil
		}
		return dir.write(m, more, root)
	})
	if err != nil {
		_ = os.RemoveAll(string(dir))
	}
}

func (dir indexFiles) locked(write func() error) error {
	unlock, err := state.Lock(dir.file("lock"), 0o666)
	if err != nil {
		return err
	}
	defer unlock()
	return write()
}

// write takes the new checksums from the old ones, and never from the files, so
// damage that nobody has noticed yet is still found later.
func (dir indexFiles) write(m manifest, more *logs, root ID) error {
	for place := range shardCount {
		log, data := m.logs[place], more[place]
		if len(data) == 0 {
			continue
		}
		if err := writeAt(dir.logFile(place), data, int64(log.size)); err != nil {
			return err
		}
		m.logs[place] = extent{log.size + uint64(len(data)), crc32.Update(log.checksum, crc32.IEEETable, data)}
	}
	m.root = root
	return state.Write(dir.file("manifest"), m.encode(), 0o666)
}

func writeAt(file string, data []byte, offset int64) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(data, offset)
	return errors.Join(err, f.Close())
}
