## The versions of a prompt, a skill or an agent's instructions

resource-tab-versions = Phiên bản
versions-kept = { $count } phiên bản gần nhất được giữ lại.
versions-none = Chưa có phiên bản nào
versions-none-prompt = Mỗi lần sửa câu lệnh sẽ được lưu lại ở đây.
versions-none-skill = Mỗi lần sửa kỹ năng và các tệp của nó sẽ được lưu lại ở đây.
versions-none-agent = Khi trợ lý chạy trên một mô hình, mỗi lần sửa hướng dẫn sẽ được lưu lại ở đây.
version-numbered = Phiên bản { $number }
version-latest = Mới nhất
version-view = Nội dung hiển thị
version-against-previous = Đã thay đổi gì
version-against-latest = Nếu khôi phục
version-whole = Toàn văn
version-same-text = Văn bản không thay đổi.
version-files = Tệp
version-line-added = Đã thêm
version-line-removed = Đã bỏ
version-line-changed = Đã sửa
version-restore = Khôi phục
version-restore-title = Khôi phục phiên bản { $number }?
version-restore-prompt = Văn bản được lưu thành phiên bản mới và có hiệu lực ngay với mọi người. Phiên bản hiện tại vẫn được giữ lại.
version-restore-skill = Văn bản và các tệp được lưu thành phiên bản mới và có hiệu lực ngay với mọi người. Phiên bản hiện tại vẫn được giữ lại.
version-restore-agent = Hướng dẫn được lưu thành phiên bản mới. Mô hình, các quyền và những gì trợ lý sử dụng vẫn giữ nguyên.
version-restored = Đã khôi phục
error-not_on_a_model = Chỉ trợ lý chạy trên mô hình mới có hướng dẫn. Hãy chọn một mô hình trước.
